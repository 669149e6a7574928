// Package docs embeds the parts of the manual that a packaged suite uses.
package docs

import "embed"

// Examples holds the pages under examples/.
//
//go:embed examples/*.md
var Examples embed.FS

// ScenarioSchema is the format of a scenario, for editors and for the suite.
//
//go:embed scenario.schema.json
var ScenarioSchema []byte
