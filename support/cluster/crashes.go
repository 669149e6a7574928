package cluster

import "regexp"

// knownCrashes are ways in which KAOS's pods end at every start, by their log, each with its fix.
var knownCrashes = []struct {
	log *regexp.Regexp
	fix string
}{
	{
		regexp.MustCompile(`:8080: bind: address already in use`),
		"KAOS's operator listens on port 8080 whatever its flags say, and that is taken. " +
			"Stop the other sandbox or program, or use the isolation containers",
	},
	{
		regexp.MustCompile(`(?s)(Permission denied|readonly database|unable to open database file).*(/data/memory|kaos_memory)|` +
			`(/data/memory|kaos_memory).*(Permission denied|readonly database|unable to open database file)`),
		"A MemoryStore runs as user 65532 with no fsGroup, so it cannot write to this volume. " +
			"Use a default StorageClass whose volumes any user can write, or have an admission policy set fsGroup",
	},
	{
		regexp.MustCompile(`openaipublic\.blob\.core\.windows\.net|cl100k_base`),
		"A MemoryStore downloads a tokenizer as it starts. " +
			"Let it reach openaipublic.blob.core.windows.net, or use an image whose TIKTOKEN_CACHE_DIR holds cl100k_base",
	},
	{
		regexp.MustCompile(`UnsafeMasterKeyError`),
		"This LiteLLM needs a master key, which KAOS does not give it. Set the chart's defaultImages.litellm to an older release",
	},
}

// fixFor is "" for a crash that is not known.
func fixFor(log string) string {
	for _, crash := range knownCrashes {
		if crash.log.MatchString(log) {
			return crash.fix
		}
	}
	return ""
}
