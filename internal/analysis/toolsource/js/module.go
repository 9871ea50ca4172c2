package js

import (
	"strings"

	"github.com/tdewolff/parse/v2/js"

	"github.com/mcpassay/mcpassay/internal/analysis/toolsource/ir"
)

func unquote(token []byte) string { return strings.Trim(string(token), `"'`) }

func (b *blockParts) load(module []byte) *ir.Node {
	b.imports = append(b.imports, ir.Named(ir.Import, unquote(module)).With(ir.Eager))
	return ir.Named(ir.Import, unquote(module))
}

func (b *blockParts) addImport(s *js.ImportStmt) {
	module := b.load(s.Module)
	if s.Default != nil {
		b.hoisted = append(b.hoisted, ir.Named(ir.Alias, string(s.Default), ir.Dot(module, "default")))
	}
	for _, alias := range s.List {
		b.hoisted = append(b.hoisted, ir.Named(ir.Alias, string(alias.Binding), aliased(module, alias)))
	}
}

// aliased is what an import or export stands for: a part of the module, or without one a variable.
func aliased(module *ir.Node, alias js.Alias) *ir.Node {
	source := alias.Name
	if source == nil {
		source = alias.Binding
	}
	switch {
	case module == nil:
		return name(source)
	case string(source) == "*":
		return module
	}
	return ir.Dot(module, unquote(source))
}

func (l *lowerer) export(s *js.ExportStmt, b *blockParts) {
	var module *ir.Node
	if s.Module != nil {
		module = b.load(s.Module)
	}
	for _, alias := range s.List {
		b.hoisted = append(b.hoisted, ir.Named(ir.Export, unquote(alias.Binding), aliased(module, alias)))
	}
	for _, variable := range l.exportedDeclaration(s.Decl, b) {
		as := variable
		if s.Default {
			as = "default"
		}
		b.hoisted = append(b.hoisted, ir.Named(ir.Export, as, ir.Named(ir.Name, variable)))
	}
}

// exportedDeclaration adds the declaration to the block and returns the variables that it declares.
func (l *lowerer) exportedDeclaration(decl js.IExpr, b *blockParts) []string {
	switch d := decl.(type) {
	case nil:
		return nil
	case *js.FuncDecl:
		l.add(d, b)
		return []string{declaredName(d.Name)}
	case *js.ClassDecl:
		l.add(d, b)
		return []string{declaredName(d.Name)}
	case *js.VarDecl:
		l.add(d, b)
		var names []string
		for _, element := range d.List {
			if v, ok := element.Binding.(*js.Var); ok {
				names = append(names, v.String())
			}
		}
		return names
	}
	b.rest = append(b.rest, declare(nil, l.expr(decl)))
	return []string{"default"}
}
