package verdicts

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/mcpassay/mcpassay/audit"
	"github.com/mcpassay/mcpassay/evidence"
	"github.com/mcpassay/mcpassay/internal/facts"
	"github.com/mcpassay/mcpassay/internal/sim"
	"github.com/mcpassay/mcpassay/internal/sim/mcpsim"
)

var verifiedOrganization = sim.Account{Organization: true, Verified: true, Website: "https://www.acme.example/about"}

// named returns a sound server of acme_example's repository under a name that its package gives too.
func named(name string) *sim.Server {
	s := npmServer("acme/" + name[strings.Index(name, "/")+1:])
	s.Name, s.Package.Latest().Server = name, name
	return s
}

func describe(p *evidence.Publisher) string {
	if p == nil {
		return "unknown"
	}
	return strings.Join(strings.Fields(fmt.Sprint(p.Proof, " ", p.Name, " ", p.Domain, map[bool]string{true: " gateway"}[p.Gateway])), " ")
}

func (d *directory) publishes(s *sim.Server, want string) {
	d.t.Helper()
	if got := describe(d.record(s).Entry(d.options.Now).Publisher); got != want {
		d.t.Errorf("%s: the publisher is %q, want %q", s.Name, got, want)
	}
}

// audited audits one command or address under a policy.
func (d *directory) audited(launch, policy string) audit.Server {
	d.t.Helper()
	key := map[bool]string{true: "url", false: "command"}[strings.HasPrefix(launch, "http")]
	config := d.write("mcp.json", fmt.Sprintf(`{"mcpServers": {"s": {%q: %q}}}`, key, launch))
	report, err := audit.Run(d.t.Context(), audit.Options{Evidence: d.built(), Now: d.options.Now, Policy: d.write("policy.toml", policy)}, []string{config})
	d.must(err)
	return report.Servers[0]
}

func TestPublishers(t *testing.T) {
	t.Parallel()
	d := open(t)
	d.Accounts = map[string]sim.Account{
		"acme_example": verifiedOrganization, "plain_example": {Organization: true, Website: "https://acme.example"}, "left_example": {Gone: true},
		"pages_example": {Organization: true, Verified: true, Website: "pages.github.io"},
	}
	const acme = "organization github.com/acme_example www.acme.example"
	want := map[*sim.Server]string{}
	add := func(name, publisher string, change func(*sim.Server)) {
		s := d.add(named(name))
		want[s] = publisher
		change(s)
	}
	asItIs, bare := func(*sim.Server) {}, func(s *sim.Server) { s.Hosted().Listing.Repository = "" }
	add("example.acme/a", "domain acme.example", asItIs)
	add("Example.ACME.eu/b", "domain eu.acme.example", bare)
	add("io.github.acme_example/c", acme, asItIs)
	add("io.github.Acme_Example/d", acme, bare)
	add("io.github.alice/built-by-acme", acme, asItIs)
	add("io.github.alice/f", "account github.com/alice", bare)
	add("io.github.plain_example/g", "account github.com/plain_example", bare)
	add("io.github.pages_example/h", "account github.com/pages_example", bare)
	add("io.github.left_example/i", "none", bare)
	add("app.vercel.acme/j", "none", bare)
	add("app.fastmcp.acme/k", "none", bare)
	add("uk.co/l", "none", bare)
	add("app.vercel.acme/built-by-acme-too", acme, asItIs)
	add("app.vercel.acme/named-by-acme", acme, func(s *sim.Server) { s.Hosted().Repo.Files["server.json"] = fmt.Sprintf(`{"name": %q}`, s.Name) })
	d.crawl(0)
	for s, publisher := range want {
		d.publishes(s, publisher)
	}
}

// imitate lists every arrangement of a stranger's namespace with acme's things and its own.
func (d *directory) imitate(acme *sim.Server, squatted *sim.Package, ownEndpoint []evidence.Remote) (strangers []*sim.Server) {
	for _, packages := range [][]evidence.Package{{{Registry: evidence.NPM, Name: squatted.Name}}, acme.Listing.Packages, nil} {
		for _, namespace := range []string{"io.github.mallory", "example.mallory", "example.mallory.acme", "example.acme-example", "app.vercel.acme", "io.github.acme_example.x", "io.github.acme-example"} {
			for _, folder := range []string{"", "catalogue"} {
				for _, remotes := range [][]evidence.Remote{acme.Listing.Remotes, ownEndpoint, nil} {
					s := &sim.Server{Name: fmt.Sprint(namespace, "/s", len(strangers)), Listing: evidence.Listing{
						Title: "Acme", Website: "https://acme.example", Repository: acme.Repo.URL(), Packages: packages, Remotes: remotes,
					}}
					if folder != "" {
						s.Listing.Subfolder = fmt.Sprint(folder, "/", len(strangers))
						acme.Repo.Files[s.Listing.Subfolder+"/server.json"] = fmt.Sprintf(`{"name": %q}`, s.Name)
					}
					strangers = append(strangers, d.add(s))
				}
			}
		}
	}
	return strangers
}

func TestNoArrangementGivesAStrangerAnothersPublisher(t *testing.T) {
	t.Parallel()
	acme := named("example.acme/notes")
	d := open(t, acme)
	d.Accounts = map[string]sim.Account{"acme_example": verifiedOrganization}
	acme.Repo.Scorecard = 5 // so that only trust meets the policy below
	// Acme's repository holds a name that it never published, and others' listings in a folder.
	acme.Repo.Files["package.json"], acme.Repo.Files["server.json"] = `{"name": "acme-private", "private": true}`, `{"name": "example.acme/hosted"}`
	squatted := &sim.Package{Registry: evidence.NPM, Name: "acme-private", Releases: []*sim.Release{{Version: "1.0.0", Repository: acme.Repo.URL(), Server: "io.github.mallory/s0"}}}
	d.Packages = append(d.Packages, squatted)
	ownEndpoint := []evidence.Remote{{Type: "streamable-http", URL: "https://mcp.mallory.example/"}}

	strangers := d.imitate(acme, squatted, ownEndpoint)
	// Elsewhere anyone can use acme's own names.
	var rows []string
	for _, name := range []string{"example.acme/hosted", "io.github.acme_example/notes"} {
		rows = append(rows, fmt.Sprintf(`{"name": %q, "repository": {"url": %q}, "remotes": [{"type": "sse", "url": %q}]}`, name, acme.Repo.URL(), ownEndpoint[0].URL))
		strangers = append(strangers, &sim.Server{Name: name})
	}
	d.options.Config.Listings.Files = []string{d.write("others.jsonl", strings.Join(rows, "\n"))}
	d.crawl(0)

	confirmed := 0
	for _, s := range strangers {
		entry := d.record(s).Entry(d.options.Now)
		if slices.Contains([]string{"acme.example", "github.com/acme_example"}, entry.Publisher.Name) || strings.HasSuffix(entry.Publisher.Name, ".acme.example") {
			t.Errorf("%s with %+v is published by %s", s.Name, s.Listing, describe(entry.Publisher))
		}
		if entry.RepositoryLink == evidence.LinkConfirmed {
			confirmed++
		}
	}
	if confirmed < len(strangers)/3 {
		t.Errorf("only %d strangers have a confirmed link, so the arrangements are too weak", confirmed)
	}
	const policy = "min_verdict = 'verified'\nmin_score = 100\nrequire_confirmed_link = true\ntrusted_publishers = ['acme.example', 'github.com/acme_example']"
	for _, launch := range []string{"npx -y acme-private@1.0.0", ownEndpoint[0].URL} {
		if got := d.audited(launch, policy); strings.Contains(got.Publisher.Name, "acme") || !got.Fails() {
			t.Errorf("%s: %+v", launch, got)
		}
	}
	for _, launch := range []string{run(acme, "1.0.0"), address(acme)} {
		if got := d.audited(launch, policy); got.Publisher.Name != "acme.example" || got.Fails() {
			t.Errorf("%s: %+v", launch, got)
		}
	}
}

func TestAnOrganizationIsAskedAboutMonthlyAndStandsThroughAnOutage(t *testing.T) {
	t.Parallel()
	s := named("io.github.acme_example/notes").Hosted()
	s.Listing.Repository = ""
	d := open(t, s)
	d.Accounts = map[string]sim.Account{"acme_example": verifiedOrganization}
	const acme = "organization github.com/acme_example www.acme.example"
	d.crawl(0)
	d.TakeRequests()
	d.crawl(week)
	if slices.ContainsFunc(d.TakeRequests(), func(r sim.Request) bool { return r.Service == facts.GitHub }) {
		t.Error("GitHub was asked again after a week")
	}

	d.SetFault(facts.GitHub, sim.ServerError)
	d.crawl(4 * week)
	d.publishes(s, acme)
	if record := d.record(s); record.Pending != nil || !record.Latest().CheckedAt.Equal(d.options.Now) || !record.Latest().Publisher.Date.Equal(start) {
		t.Errorf("pending %v, with %+v", record.Pending, record.Latest().Publisher)
	}

	d.SetFault(facts.GitHub, "")
	d.Accounts["acme_example"] = sim.Account{Organization: true}
	d.crawl(week)
	d.publishes(s, "account github.com/acme_example")

	// The login passes to another, who lists a new version at once.
	d.Accounts["acme_example"], s.Published, s.Listing.Version = sim.Account{ID: 99}, d.options.Now.Add(day/2), "2.0.0"
	d.crawl(day)
	d.publishes(s, "none")
}

func TestTrustedPublishers(t *testing.T) {
	t.Parallel()
	hosted := func(name, url string) *sim.Server {
		s := npmServer(name).Hosted()
		s.Listing.Repository, s.Listing.Remotes[0].URL, s.Endpoint.Mode = "", url, mcpsim.SignIn
		return s
	}
	own, elsewhere, sub := hosted("acme/a", "https://mcp.acme.example/"), hosted("acme/b", "https://acme-cloud.example/"), hosted("acme.eu/c", "https://eu.acme.example/")
	failing, pkg := npmServer("acme/failing").Local(), npmServer("acme/notes").Local()
	failing.Package.Latest().Tools = poisoned(failing.Package.Latest().Tools)
	d := open(t, own, elsewhere, sub, failing, pkg)
	var relayed []*sim.Server
	for i := range 10 {
		s := npmServer(fmt.Sprint("tenant", i, "/notes")).Hosted()
		s.Name, s.Listing.Remotes[0].URL, s.Endpoint.Mode, s.Unlisted = fmt.Sprint("example.relay/s", i), fmt.Sprint("https://relay.example/", i), mcpsim.SignIn, i == 9
		relayed = append(relayed, d.add(s))
	}
	d.crawl(0)

	fails := func(launch, trusted string, want bool) {
		t.Helper()
		if got := d.audited(launch, "min_verdict = 'verified'\nrequire_confirmed_link = true\ntrusted_publishers = ["+trusted+"]"); got.Fails() != want {
			t.Errorf("%s, trusting %s: %+v", launch, trusted, got)
		}
	}
	for _, launch := range []string{address(own), address(elsewhere), address(sub), run(pkg, "0.9.0")} {
		fails(launch, "'https://ACME.example/'", false)
		fails(launch, "'me.example', 'github.com/acme'", true)
	}
	fails(address(own), "'eu.acme.example'", true)
	fails(run(failing, "1.0.0"), "'acme.example'", true)
	if got := d.audited(address(elsewhere), ""); got.Publisher.Proof != evidence.PublisherNone {
		t.Errorf("an endpoint that nobody owns is published by %+v", got.Publisher)
	}
	if page := d.file(own, "index.html"); !strings.Contains(page, "Published by acme.example") || !strings.Contains(page, "On the publisher&#39;s domain") ||
		strings.Index(page, "Published by") > strings.Index(page, `class="verdict"`) || !strings.Contains(d.file(elsewhere, "index.html"), "On another domain") {
		t.Errorf("the publisher does not lead:\n%s", page)
	}

	// The tenth owner makes a gateway of the namespace, for all its listings at once.
	fails(address(relayed[0]), "'relay.example'", false)
	relayed[9].Unlisted = false
	d.crawl(day)
	d.publishes(relayed[0], "domain relay.example gateway")
	fails(address(relayed[0]), "'relay.example'", true)

	own.Unlisted = true
	d.crawl(day)
	fails(address(own), "'acme.example'", true)
	d.options.Now = d.options.Now.Add(4 * week)
	fails(run(pkg, "0.9.0"), "'acme.example'", true)
	fails(address(sub), "'acme.example'", true)
}
