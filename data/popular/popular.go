// Package popular holds the names of the most downloaded packages, one a line, most downloaded first.
package popular

import _ "embed" // for the lists

// NPM lists npm's popular packages.
//
//go:embed npm.txt
var NPM string

// PyPI lists PyPI's popular packages.
//
//go:embed pypi.txt
var PyPI string
