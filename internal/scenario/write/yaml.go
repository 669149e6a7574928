package write

// YAML lays a value out as a person would, and so that it reads back the same.
func YAML(value any) (string, error) {
	node, err := nodeOf(value)
	if err != nil {
		return "", err
	}
	return encode(node)
}
