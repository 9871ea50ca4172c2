package config

import (
	"fmt"
	"os"
	"strings"

	"github.com/mcpassay/mcpassay/internal/output/safetext"
)

// withEnvironment applies what a workflow knows and a fork's file does not: where the site and its repository are.
func (c Config) withEnvironment() (Config, error) {
	for _, setting := range []struct {
		name, ending string
		value        *string
	}{
		{"MCPASSAY_BASE_URL", "/", &c.Site.BaseURL},
		{"MCPASSAY_REPOSITORY", "", &c.Site.Repository},
	} {
		address := strings.TrimSpace(os.Getenv(setting.name))
		if address == "" {
			continue
		}
		if safetext.WebURL(address) == "" || strings.ContainsAny(address, "?#") {
			return Config{}, fmt.Errorf("%s: must be an http or https address with no user name, password, query or fragment", setting.name)
		}
		*setting.value = strings.TrimRight(address, "/") + setting.ending
	}
	return c, nil
}
