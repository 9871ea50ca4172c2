package js

import (
	"slices"

	"github.com/tdewolff/parse/v2/js"
)

// sdkMethods tell the servers of the official SDK and of FastMCP, whose method names survive minifying.
// Such a class is left unknown, so that calls to it are read like calls to the imported one.
var sdkMethods = map[string]bool{
	"setToolRequestHandlers": true, "assertCapabilityForMethod": true, "_onrequest": true, "addResourceTemplate": true,
}

func isSDKServer(c *js.ClassDecl) bool {
	return slices.ContainsFunc(c.List, func(e js.ClassElement) bool {
		return e.Method != nil && sdkMethods[string(e.Method.Name.Literal.Data)]
	})
}
