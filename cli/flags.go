package cli

import (
	"errors"
	"slices"
	"strings"

	"github.com/spf13/cobra"
)

// choice is a flag's value that must be one of a few words.
type choice struct {
	value   string
	allowed []string
}

func (c *choice) String() string { return c.value }
func (c *choice) Type() string   { return "string" }

func (c *choice) Set(value string) error {
	if value = strings.ToLower(value); !slices.Contains(c.allowed, value) {
		return errors.New("not one of " + strings.Join(c.allowed, ", "))
	}
	c.value = value
	return nil
}

// choiceFlag adds a flag whose default is the first of its allowed values.
func choiceFlag(cmd *cobra.Command, name, usage string, allowed ...string) *choice {
	c := &choice{allowed[0], allowed}
	cmd.Flags().Var(c, name, usage+" ("+strings.Join(allowed, ", ")+")")
	_ = cmd.RegisterFlagCompletionFunc(name, cobra.FixedCompletions(allowed, cobra.ShellCompDirectiveNoFileComp)) // the flag was just added
	return c
}

// formatFlag adds --format and its shorthand --json, and returns what they chose.
func formatFlag(cmd *cobra.Command, formats ...string) func() string {
	format := choiceFlag(cmd, "format", "`FORMAT` of the report", formats...)
	asJSON := cmd.Flags().Bool("json", false, "short for --format json")
	cmd.MarkFlagsMutuallyExclusive("format", "json")
	return func() string {
		if *asJSON {
			return "json"
		}
		return format.value
	}
}
