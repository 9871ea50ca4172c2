package launch

import (
	"encoding/json"
	"flag"
	"reflect"
	"regexp"
	"testing"

	"github.com/mcpassay/mcpassay/internal/ecosystem"
	"github.com/mcpassay/mcpassay/internal/sharedtest"
)

var update = flag.Bool("update", false, "rewrite the browser's copy of the tables")

func (o options) MarshalJSON() ([]byte, error) {
	return json.Marshal(map[string][]string{"switches": o.switches, "valued": o.valued})
}

func TestTheBrowserHasTheSameTables(t *testing.T) {
	ecosystems, pages := map[string]map[string]string{}, map[string]string{}
	for _, e := range ecosystem.All() {
		ecosystems[e.Kind], pages[e.Kind] = map[string]string{}, sharedtest.Pattern(packagePages[e.Kind])
		for _, field := range []string{"name", "exact"} {
			source := reflect.ValueOf(*e).FieldByName(field).Elem().FieldByName("expr").String()
			ecosystems[e.Kind][field] = sharedtest.Pattern(regexp.MustCompile(source))
		}
	}
	var steps [][2]string
	for _, r := range rewrites {
		steps = append(steps, [2]string{sharedtest.Pattern(r.pattern), r.with})
	}
	sharedtest.Module(t, "../../../site/assets/trace-tables.js", "internal/subject/launch", *update, map[string]any{
		"addOptions": addOptions, "aliases": aliases, "archivePath": archivePath, "assignment": assignment,
		"bareAddress": bareAddress, "beforeAddress": beforeAddress, "cargoOptions": cargoOptions, "carrierPackages": carrierPackages,
		"clientPrograms": clientPrograms, "cloneOptions": cloneOptions, "dnxOptions": dnxOptions, "dockerOptions": dockerOptions,
		"ecosystems": ecosystems, "envOptions": envOptions, "executable": executable, "forgeAPI": forgeAPI, "forges": forges,
		"gatewayOptions": gatewayOptions, "ghcrPage": ghcrPage, "gitKey": gitKey, "gitNotation": gitNotation,
		"gitRequirement": gitRequirement, "gitShorthand": gitShorthand, "goOptions": goOptions, "goPackage": goPackage,
		"hubPage": hubPage, "imageNotation": imageNotation, "inModules": inModules, "inProject": inProject,
		"indexOptions": indexOptions, "inspectorOptions": inspectorOptions, "installLink": installLink,
		"installerOptions": installerOptions, "interpreters": interpreters, "kinds": kinds, "launchers": launchers,
		"localFile": localFile, "mask": Mask, "maxInstalled": maxInstalled, "maxTyped": maxTyped, "maxWrappers": maxWrappers,
		"nodeOptions": nodeOptions, "notInHost": notInHost, "npmNotation": npmNotation, "npmOptions": npmOptions, "npmSpec": npmSpec,
		"packagePages": pages, "pathStart": pathStart, "pipxOptions": pipxOptions, "plainSegment": plainSegment, "preludes": preludes,
		"pypiNotation": pypiNotation, "quoted": quoted, "registryVariables": registryVariables, "releaseAsset": releaseAsset,
		"requirement": requirement, "rewrites": steps, "scriptOption": scriptOption, "secretWord": secretWord,
		"separators": separators, "shellToken": shellToken, "smitheryEndpoint": smitheryEndpoint, "smitheryOptions": smitheryOptions,
		"smitheryPage": smitheryPage, "spacedRange": spacedRange, "tokenLabel": tokenLabel, "unknownVersion": UnknownVersion, "uvOptions": uvOptions,
		"versionText": versionText, "versioned": versioned, "webScheme": webScheme, "withDefault": withDefault, "wrappers": wrappers,
		"wslOptions": wslOptions,
	})
}
