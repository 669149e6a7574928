// Package docs embeds the manual's examples, so that a packaged suite can run them.
package docs

import "embed"

// Examples holds the pages under examples/.
//
//go:embed examples/*.md
var Examples embed.FS
