package registry

// MaxReadme is how much of a README is judged.
const MaxReadme = 500 << 10

// ReadmeOf returns a README, cut at [MaxReadme].
func ReadmeOf(path string, data []byte) Readme {
	return Readme{Path: path, Text: string(data[:min(len(data), MaxReadme)]), Cut: len(data) > MaxReadme}
}
