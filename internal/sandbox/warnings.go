package sandbox

import (
	"os"
	"path/filepath"
)

// Each warning is a file, so that every run on the sandbox can read it.
func (d Description) warningsDir() string { return filepath.Join(d.Dir, "warnings") }

// Warnings lists what its user must know now, such as a pod that listens beyond loopback.
func (d Description) Warnings() (warnings []string) {
	entries, _ := os.ReadDir(d.warningsDir()) // there is none without a warning
	for _, entry := range entries {
		if text, _ := os.ReadFile(filepath.Join(d.warningsDir(), entry.Name())); len(text) > 0 {
			warnings = append(warnings, string(text))
		}
	}
	return warnings
}

// Warn keeps the first warning about something, until that is withdrawn.
func (d Description) Warn(about, warning string) {
	_ = os.MkdirAll(d.warningsDir(), 0o700)
	if file, err := os.OpenFile(filepath.Join(d.warningsDir(), about), os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o600); err == nil {
		_, _ = file.WriteString(warning)
		_ = file.Close()
	}
}

// WithdrawWarning ends one.
func (d Description) WithdrawWarning(about string) {
	_ = os.Remove(filepath.Join(d.warningsDir(), about))
}
