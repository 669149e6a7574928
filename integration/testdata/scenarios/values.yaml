instructions: From the values.
