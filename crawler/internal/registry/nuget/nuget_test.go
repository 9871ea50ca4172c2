package nuget

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/mcpassay/mcpassay/crawler/internal/replay"
	"github.com/mcpassay/mcpassay/internal/facts"
)

type routes = map[string][]replay.Reply

func ok(body string) []replay.Reply { return []replay.Reply{replay.Text(200, body)} }

// feed serves replies with every address in them moved to the test's own server.
func feed(t *testing.T, all routes) *Client {
	t.Helper()
	if all["/index.json"] == nil {
		all["/index.json"] = ok(`{"resources": [{"@type": "RegistrationsBaseUrl/3.6.0", "@id": "https://nuget.example/r/"},
			{"@type": "PackageBaseAddress/3.0.0", "@id": "https://nuget.example/p/"},
			{"@type": "ReadmeUriTemplate/6.13.0", "@id": "https://nuget.example/p/{lower_id}/{lower_version}/readme"}]}`)
	}
	base, layer := replay.ServeMoved(t, all)
	return New(layer, base+"/index.json")
}

const registrations = "/v3/registration5-gz-semver2/"

func TestRecordedReplies(t *testing.T) {
	const id = "ogcapi.net.sqlserver"
	c := feed(t, routes{
		"/index.json": {replay.Sample(t, "nuget/service-index.json")}, "/query": {replay.Sample(t, "nuget/search.json")},
		registrations + id + "/index.json":                     {replay.Sample(t, "nuget/registration.json")},
		"/v3-flatcontainer/" + id + "/0.3.1/" + id + ".nuspec": {replay.Sample(t, "nuget/nuspec.xml")},
	})
	info := c.Release(t.Context(), id, "").Value
	if info == nil || info.Name != "OgcApi.Net.SqlServer" || info.Version != "0.3.1" || info.License != "MIT" || info.PublishedAt.Year() != 2022 ||
		info.Repository != "https://github.com/ProxyKit/ProxyKit" || info.Deprecated {
		t.Errorf("%+v", info)
	}
	if history := c.History(t.Context(), id).Value; history == nil || len(history.Published) != 2 || !slices.Equal(history.Owners, []string{"person"}) {
		t.Errorf("%+v", history)
	}
	for _, asked := range [][2]string{{id, "9.0.0"}, {"no.such", ""}} {
		if got := c.Release(t.Context(), asked[0], asked[1]); got.Value != nil || got.Outage != nil {
			t.Errorf("%v: %+v", asked, got)
		}
	}
	if got := c.Release(t.Context(), id, "0.3.0"); got.Outage == nil {
		t.Errorf("a version without its nuspec gave %+v", got)
	}
}

func items(entries ...string) string {
	for i, e := range entries {
		version, more, _ := strings.Cut(e, " ")
		entries[i] = fmt.Sprintf(`{"catalogEntry": {"id": "NLog", "version": %q%s}}`, version, more)
	}
	return `{"items": [` + strings.Join(entries, ",") + `]}`
}

const bareNuspec = `<package><metadata><id>NLog</id><license type="file">MIT</license></metadata></package>`

func TestOnlyThePagesThatAreNeededAreFetched(t *testing.T) {
	c := feed(t, routes{
		"/index.json": {replay.Sample(t, "nuget/service-index.json")}, registrations + "nlog/index.json": {replay.Sample(t, "nuget/registration-paged.json")},
		registrations + "nlog/page/4.4.0-beta6/4.6.0-rc2.json": ok(items("4.5.0")),
		"/v3-flatcontainer/nlog/4.5.0/nlog.nuspec":             ok(bareNuspec),
	})
	if info := c.Release(t.Context(), "nlog", "4.5").Value; info == nil || info.Version != "4.5.0" || info.License != "SEE LICENSE IN MIT" {
		t.Errorf("%+v", info)
	}
	if got := c.Release(t.Context(), "nlog", ""); got.Outage == nil {
		t.Errorf("a page that is missing gave %+v", got)
	}
}

func TestTheLatestIsWhatDnxTakes(t *testing.T) {
	const unlisted = ` , "listed": false, "published": "1900-01-01T00:00:00+00:00"`
	for want, entries := range map[string][]string{
		"1.0.0 false":      {"0.9.0", "1.0.0+build-5", "1.1.0" + unlisted, "2.0.0-rc"},
		"2.0.0-RC.2 false": {"1.0.0" + unlisted, "2.0.0-RC.1", "2.0.0-RC.2"},
		"1.1.0 true":       {"1.0.0" + unlisted, "1.1.0" + unlisted},
		"1.2.0 true":       {`1.2.0 , "deprecation": {"reasons": ["Legacy"]}`},
	} {
		at := "/p/nlog/" + strings.ToLower(strings.Fields(want)[0])
		info := feed(t, routes{
			"/r/nlog/index.json": ok(`{"items": [` + items(entries...) + `]}`), at + "/nlog.nuspec": ok(bareNuspec),
			at + "/readme": ok("\uFEFF# Notes\r\n<!-- mcp-name: example.acme/notes -->\r\n"),
		}).Release(t.Context(), "NLog", "").Value
		if info == nil || fmt.Sprint(info.Version, " ", info.Deprecated) != want || !slices.Equal(info.Servers, []string{"example.acme/notes"}) || !info.PublishedAt.IsZero() {
			t.Errorf("want %s, got %+v", want, info)
		}
	}
}

func TestAMissingServiceIndexIsAnOutageAndIsAskedForAgain(t *testing.T) {
	c := feed(t, routes{"/index.json": {replay.Text(404, ""), replay.Text(200, "{}")}})
	for _, want := range []facts.Cause{facts.Refused, facts.BadReply} {
		if got := c.Release(t.Context(), "nlog", ""); got.Outage == nil || got.Outage.Cause != want {
			t.Errorf("want %s, got %+v", want, got.Outage)
		}
	}
}

func FuzzNuspec(f *testing.F) {
	f.Add([]byte(bareNuspec))
	f.Add([]byte("<?xml version=\"1.0\" encoding=\"windows-1252\"?><package><metadata><id>\xe9</id></metadata></package>"))
	f.Fuzz(func(t *testing.T, data []byte) {
		if spec, err := parseNuspec(data); (err == nil) != (spec.ID != "") {
			t.Errorf("%+v, %v", spec, err)
		}
	})
}
