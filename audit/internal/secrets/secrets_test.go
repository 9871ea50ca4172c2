package secrets

import (
	"slices"
	"strings"
	"testing"
)

// A | parts the words of a command.
func TestSecretsAreMasked(t *testing.T) {
	for line, want := range map[string]string{
		"--api-key|planted|--port|80":                                  "--api-key|***|--port|80",
		"notes|--password=pl;an&t ed":                                  "notes|--password=***",
		"--header|Cookie: a=planted; b=planted":                        "--header|Cookie: ***",
		"sh|-c|KEY=planted npx notes":                                  "sh|-c|KEY=*** npx notes",
		"-e|API_KEY_PROD=planted|-e|TOKEN2=planted|--api-keys|planted": "-e|API_KEY_PROD=***|-e|TOKEN2=***|--api-keys|***",
		"postgres://me:plan/ted@db.example/app":                        "postgres://***@db.example/app",
		"me:planted@tcp(db.example:3306)/app":                          "me:***@tcp(db.example:3306)/app",
		"--user|me:planted|/password:planted|Bearer|planted":           "--user|***|/password:***|Bearer|***",
		"Server=db;Password={pla;nted}":                                "Server=db;Password=***",
		`{"apiKeys":["planted"],"password":"pla\"nted"}`:               `{"apiKeys":***,"password":"***"}`,
		"https://a.example/mcp?config=%7B%22key%22%3A%22planted%22%7D": "https://a.example/mcp?config=***",
		"/usr/bin/notes Pl4nt3dV4lue":                                  "/usr/bin/notes ***",
		"https://a.example/Pl4nt3dV4lue/mcp?folder=/home/me":           "https://a.example/***/mcp?folder=/home/me",
		"amqp://me:planted@a.example,mysql://me@db.example":            "amqp://***@a.example,mysql://me@db.example",
		"--accessToken=planted":                                        "--accessToken=***",
		"-e|DB_PASS=planted|-e|GITHUB_TOKEN":                           "-e|DB_PASS=***|-e|GITHUB_TOKEN",
		"--header|Authorization: Bearer planted":                       "--header|Authorization: Bearer ***",
		"--header|X-Api-Key:planted":                                   "--header|X-Api-Key:***",
		"postgres://me:pl@nted@db.example/app":                         "postgres://***@db.example/app",
		"Server=db;Password=planted;Pooling=true":                      "Server=db;Password=***;Pooling=true",
		`--config|{"apiKey":"pla nted","depth":3}`:                     `--config|{"apiKey":"***","depth":3}`,
		`sh|-c|TOKEN='pla nted' npx notes --password planted`:          `sh|-c|TOKEN='***' npx notes --password ***`,
		"https://a.example/mcp?profile=work&api_key=planted":           "https://a.example/mcp?profile=work&api_key=***",
		"https://a.example/mcp?k=planted":                              "https://a.example/mcp?k=***",
		"https://a.example/s/planted/mcp":                              "https://a.example/s/***/mcp",
		"https://a.example/PLANTED/mcp":                                "https://a.example/***/mcp",
		"https://a.example/?u=0a1b2c3d-0000-4000-8000-00000000000a":    "https://a.example/?u=***",
		"notes|Pl4nt3dV4lue":                                           "notes|***",
		"notes|sk-live-PlantedValue":                                   "notes|***",
		"notes|planted-secret-1":                                       "notes|***",
		"--token|${TOKEN:-planted}":                                    "--token|***",
	} {
		if got := strings.Join(Words(strings.Split(line, "|")), "|"); got != want {
			t.Errorf("%s: got %s, want %s", line, got, want)
		}
	}
}

func TestOptionsThatCarryCredentialsAreMaskedWithoutBlame(t *testing.T) {
	for line, want := range map[string]string{
		"--header|X-Acme-Access: pla nted|--debug":        "--header|X-Acme-Access: ***|--debug",
		"--header=acme-code:planted":                      "--header=acme-code:***",
		"-H|x-acme=planted|-H|Accept: text/plain":         "-H|x-acme=***|-H|Accept: text/plain",
		"--headers|X-Acme|planted|https://a.example/mcp":  "--headers|X-Acme|***|https://a.example/mcp",
		"-H|acme-code: planted|-HX-Acme: planted":         "-H|acme-code: ***|-HX-Acme: ***",
		"notes|-u|me|-p|planted|-h|db.example":            "notes|-u|me|-p|***|-h|db.example",
		"notes|--username=me|-p|12345678":                 "notes|--username=me|-p|***",
		"notes|-U|sa|-P|1234/planted":                     "notes|-U|sa|-P|***",
		"-H|apikey|planted|https://a.example/mcp":         "-H|apikey|***|https://a.example/mcp",
		`sh|-c|notes --header "X-Acme: pla nted" --debug`: `sh|-c|notes --header "X-Acme: ***" --debug`,
		`sh|-c|notes -H  'X-Acme:planted';./other.sh`:     `sh|-c|notes -H  'X-Acme:***';./other.sh`,
	} {
		words := strings.Split(line, "|")
		if got := strings.Join(Words(words), "|"); got != want || InWords(words...) {
			t.Errorf("%s: got %s, want %s; blamed: %v", line, got, want, InWords(words...))
		}
	}
}

func TestWhatIsNoSecretStays(t *testing.T) {
	const commit = "0123456789abcdef0123456789abcdef01234567"
	for _, line := range []string{
		"--api-key|${API_KEY}|--token=$TOKEN|--key|%KEY%|--password|${input:db-password}|--secret|op://vault/item/field",
		"--header|Authorization: Bearer ${TOKEN}|--header|Authorization:${AUTH_HEADER}",
		"--no-auth|folder|--auth|oauth|--ssh-key|~/.ssh/id_ed25519|--max-tokens|4096|--key-file=/etc/notes/key.pem",
		"-e|AWS_SECRET_ACCESS_KEY|-e|S3_ACCESS_TOKEN|-v|/home/me/projects:/work:ro",
		"https://a.example/mcp/Acme/TypeScript?features=docs%2Caccount&experimental=1&key=${KEY}",
		"postgres://${USER}:${PASSWORD}@db.example/app",
		"uvx|--from|git+ssh://git@git.example/a/b.git@" + commit + "|b",
		"npx|neo4j2graph@1.0.0|C:\\Users\\me\\Documents|${workspaceFolder}/dist/index.js",
		"uvx|mcp-key==1.0",
		"--header|X-MCP-Toolsets: repos,issues|--header|X-Tenant-Id:acme|--header|X-Acme: ${CODE}|--header|X-Debug: true|--headers|X-Acme|$CODE",
		"docker|-H|tcp://a.example:2375|run|-u|node|-p|127.0.0.1:80:8000/tcp|-p|${PORT}:80|-P|--rm|notes|-H|db-host|main",
		"npx|-p|notes|notes|-u|me|-p|5432|--header|--quiet|main",
		"docker|-H|Buildbox|run|-u|node|-P|registry.example/notes:1|-p|readonly",
		"docker|run|-u|node|-p|$PORT:80|-u|node|-p|localhost:8080:80|-u|node|-p|published=80,target=80|-u|node|-p|80-90/udp",
		"python|-u|server.py|-p|staging|-U|-p|3.12|-u|https://a.example|-p|NOTES",
		"notes|-H|DBHOST:5432|-H|SQL01|sales|--header|true|data.csv|--header=1|data.csv",
		"--header|X-Acme: key=${A}|--header|Cache-Control: no-cache|--header|X-User-Id: alice|--header|X-Project-Key: NOTES",
		`sh|-c|notes --header true && notes -u me -p $PW;notes --header "X-Acme: $(cat /run/code)"`,
		`sh|-c|python -u notes.py && npx -p notes notes --header "X-Acme: $CODE" --header "Authorization: Bearer ${TOKEN}"`,
		"notes|--project-key|NOTES|--sort-key|name|--auth|azcli|--credentials|account.json|-e|USE_AUTH=required|--user|node:node",
		"notes|--tenant|0a1b2c3d-0000-4000-8000-00000000000a|--client-id=0a1b2c3d-0000-4000-8000-00000000000a",
		"node|/home/me/keycloak2-mcp/index.js|--cache=/home/me/.npm/_npx/9833c18b2d85bc59|--key|${env:HOME}/notes.pem",
		"--header|X-Key: ${input:the key}|--token|{file:~/.token}|-e|KEY=<insert the key>|--header|Authorization: Bearer {{the token}}",
		`--config|{"Authorization": "Bearer ${TOKEN}"}`,
		"https://a.example/v1beta1/auth/mcp|postgresql://readonly@db.example/app|http://localhost:8080/@acme/notes",
	} {
		words := strings.Split(line, "|")
		if got := Words(words, commit, "neo4j2graph", "a", ""); !slices.Equal(got, words) || InWords(words...) {
			t.Errorf("%s: got %s", line, strings.Join(got, "|"))
		}
	}
}

func TestHolds(t *testing.T) {
	for _, c := range []struct {
		name, value string
		want        bool
	}{
		{"GITHUB_TOKEN", "planted", true},
		{"Authorization", "Bearer planted", true},
		{"DATABASE_URL", "postgres://me:planted@db/app", true},
		{"ANYTHING", "ghp_" + strings.Repeat("a1", 18), true},
		{"Authorization", "Bearer ${TOKEN}", false},
		{"API_KEY", "${env:API_KEY}", false},
		{"API_KEY", "${API_KEY:-}", false},
		{"API_KEY", "your-key-here", false},
		{"API_KEY", "<key>", false},
		{"API_KEY", "[TOKEN]", false},
		{"API_KEY", "ntn_****", false},
		{"API_KEY", "OTHER_KEY", false},
		{"DATABASE_URL", "postgres://user:password@db/app", false},
		{"API_KEY", "", false},
		{"GOOGLE_APPLICATION_CREDENTIALS", "/home/me/account.json", false},
		{"MAX_TOKENS", "4096", false},
		{"TOKEN_URL", "https://a.example/token", false},
		{"PROJECT_ID", "a1b2c3d4e5f6a1b2", false},
	} {
		if Holds(c.name, c.value) != c.want {
			t.Errorf("%s=%s: want %v", c.name, c.value, c.want)
		}
	}
}

func FuzzANamedSecretIsMasked(f *testing.F) {
	f.Add("https://a.example/x@y.git/é?k=1", "notes")
	f.Fuzz(func(t *testing.T, before, public string) {
		const secret = "plantedvalue"
		masked := Words([]string{before, "--token=" + secret, "--token", secret}, public)
		if strings.Contains(strings.Join(masked[1:], " "), secret) {
			t.Error(masked)
		}
	})
}
