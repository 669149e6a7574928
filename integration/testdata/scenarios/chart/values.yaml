instructions: From the chart.
