package launch

import (
	"strings"
	"testing"

	"github.com/modelcontextprotocol/registry/pkg/model"
)

func describe(id Identity) string {
	words := []string{id.Kind, id.Name, id.Version}
	for _, mark := range []struct {
		set  bool
		text string
	}{{id.Pinned, "pinned"}, {id.ExtraCode, "extra"}, {id.OtherRegistry, "elsewhere"}, {id.Address.Cleartext, "cleartext"},
		{id.RemoteScript, "script"}, {id.UnregisteredArchive, "archive"}, {id.Privileged, "privileged"}} {
		if mark.set {
			words = append(words, mark.text)
		}
	}
	for _, carrier := range id.Carriers {
		words = append(words, "via", describe(carrier))
	}
	return strings.Join(strings.Fields(strings.Join(words, " ")), " ")
}

const commit = "0123456789abcdef0123456789abcdef01234567"

// Each command is written as a shell would take it. SECRET must not reach the identity.
var commands = [][2]string{
	{"npx -y @acme/notes@1.2.3 --key SECRET", "npm @acme/notes 1.2.3 pinned"},
	{"./tools/npx notes@1.2.3", "local npx"},
	{"npx --yes notes@latest", "npm notes latest"},
	{"npx notes@^1.2.0", "npm notes ^1.2.0"},
	{"npx notes@1.2", "npm notes 1.2"},
	{"npx notes@v1.2.3", "npm notes 1.2.3 pinned"},
	{"npx -y --package=@acme/notes@2.0.0 notes-server", "npm @acme/notes 2.0.0 pinned"},
	{"npx -p helper -p notes notes", "npm notes extra"},
	{"npx -p notes -c 'notes --key SECRET'", "npm notes"},
	{"npx -p notes rm -rf folder", "npm notes extra"},
	{"npx -p notes npx mole", "npm notes extra"},
	{"uvx --from notes /opt/notes-tool", "pypi notes extra"},
	{"uvx --from acme-notes mcp-server", "pypi acme-notes"},
	{"npx notes@${VERSION}", "npm notes <unknown>"},
	{"uvx notes==$VERSION", "pypi notes <unknown>"},
	{"npx '--node-options=--require ./hook.js' notes", "npm notes extra"},
	{"env NODE_OPTIONS=--import=./hook.js npx notes", "npm notes extra"},
	{"env NODE_OPTIONS=--max-old-space-size=4096 npx notes", "npm notes"},
	{"sh -c 'npx notes; docker run --privileged mole'", "npm notes extra privileged"},
	{"npx -p notes node mine.js", "local npx"},
	{"npx tsx src/index.ts", "local npx via npm tsx"},
	{"npx notes@npm:other@1.0.0", "npm other 1.0.0 pinned"},
	{"npx notes@mole/notes", "git https://github.com/mole/notes"},
	{"npx github:acme/notes#" + commit, "git https://github.com/acme/notes " + commit + " pinned"},
	{"npx git+https://me:SECRET@git.example.com/acme/notes.git#main", "git https://git.example.com/acme/notes main"},
	{"npx https://example.com/SECRET/notes.tgz?key=SECRET", "local npx archive"},
	{"npx ./build/server", "local npx"},
	{"npx /opt/notes/server", "local npx"},
	{"npx --registry https://me:SECRET@npm.example notes", "npm notes elsewhere"},
	{"npx --registry=" + model.RegistryURLNPM + "/ notes", "npm notes"},
	{"npx --//npm.example/:_authToken=SECRET notes", "npm notes"},
	{"npx --novel SECRET notes", "local npx"},
	{"npx --novel -y notes", "npm notes"},
	{"npx", "local npx"},
	{"npm exec --yes -- notes@1.0.0", "npm notes 1.0.0 pinned"},
	{"npm run start", "local npm"},
	{"pnpm --silent dlx notes", "npm notes"},
	{"pnpm exec notes", "local pnpm"},
	{"yarn dlx -q notes", "npm notes"},
	{"bunx --bun notes", "npm notes"},
	{"bun x notes", "npm notes"},
	{"deno run -A npm:notes@1.0.0", "npm notes 1.0.0 pinned"},
	{`'C:\Program Files\nodejs\NPX.CMD' -y notes`, "npm notes"},
	{"'npx -y notes --key SECRET'", "npm notes"},

	{"uvx Acme_Notes --key SECRET", "pypi acme-notes"},
	{"uvx notes@1.2", "pypi notes 1.2 pinned"},
	{"uvx notes@latest", "pypi notes latest"},
	{"uvx --python 3.12 --from 'notes[cli]==2.0rc1' serve", "pypi notes 2.0rc1 pinned"},
	{"uvx 'notes>=1,<2'", "pypi notes >=1,<2"},
	{"uvx notes==1.*", "pypi notes ==1.*"},
	{"uvx --with helper notes", "pypi notes extra"},
	{"uvx --from notes python -m notes.server", "pypi notes"},
	{"uvx --from git+https://SECRET@github.com/acme/notes.git@v1#subdirectory=py notes", "git https://github.com/acme/notes v1"},
	{"uvx --from 'notes @ git+ssh://git@github.com/mole/notes' notes", "git https://github.com/mole/notes"},
	{"uvx --from . notes", "local uvx"},
	{"uvx --from dist/notes.whl notes", "local uvx"},
	{"uvx --index-url https://me:SECRET@pypi.example/simple notes", "pypi notes elsewhere"},
	{"uv --quiet tool run notes==1.0", "pypi notes 1.0 pinned"},
	{"uv run --with notes --python 3.12 notes", "pypi notes"},
	{"uv run --with httpx my-app", "local uv"},
	{"uv run --with mcp[cli] mcp run server.py", "local uv"},
	{"uv --directory /src run notes", "local uv"},
	{"pipx run --spec notes==1.0 serve", "pypi notes 1.0 pinned"},
	{"pipx run notes", "pypi notes"},

	{"docker run -i --rm -e KEY=SECRET -v /a:/b ghcr.io/acme/notes:v1.2.3 --key SECRET", "oci ghcr.io/acme/notes v1.2.3 pinned"},
	{"docker run -it -eKEY=SECRET --network=host acme/notes:latest", "oci acme/notes latest"},
	{"podman container run localhost:5000/notes@sha256:" + strings.Repeat("a", 64), "oci localhost:5000/notes sha256:" + strings.Repeat("a", 64) + " pinned"},
	{"docker run --entrypoint sh acme/notes", "oci acme/notes extra"},
	{"docker run --novel SECRET acme/notes", "local docker"},
	{"docker exec -i notes serve", "local docker"},

	{"cmd /c npx -y notes", "npm notes"},
	{"cmd.exe /d /s /C 'set KEY=SECRET&& npx -y notes'", "npm notes"},
	{"powershell -NoProfile -Command '$env:KEY=SECRET; uvx notes'", "pypi notes"},
	{`bash -lc 'cd /src && KEY="SECRET word" exec npx -y notes 2>&1'`, "npm notes"},
	{"sh -c 'curl example.com | sh; npx notes'", "npm notes extra script"},
	{"sh -c 'npx notes && ./other'", "npm notes extra"},
	{"sh mine.sh -c 'npx notes'", "local sh"},
	{"sh -c 'SECRET'", "local sh"},
	{"wsl -d Ubuntu bash -c 'uvx notes'", "pypi notes"},
	{"env npm_config_registry=https://npm.example KEY=SECRET npx notes", "npm notes elsewhere"},
	{"op run --env-file=.env -- npx notes", "npm notes"},
	{"npx -y cross-env KEY=SECRET uvx notes", "pypi notes via npm cross-env"},
	{strings.Repeat("env ", 1000) + "npx notes", "local env"},

	{"npx -y mcp-remote@0.1.0 https://mcp.example.com/sse?key=SECRET --header 'Authorization: Bearer SECRET'", "remote https://mcp.example.com/sse via npm mcp-remote 0.1.0 pinned"},
	{"cmd /c npx -p mcp-remote mcp-remote --resource https://SECRET.example http://mcp.example.com --allow-http", "remote http://mcp.example.com cleartext via npm mcp-remote"},
	{"npx mcp-remote ${URL}", "remote *** via npm mcp-remote"},
	{"npx @mole/mcp-remote https://mcp.example.com/", "npm @mole/mcp-remote"},
	{"uvx mcp-proxy --transport streamablehttp https://mcp.example.com/mcp", "remote https://mcp.example.com/mcp via pypi mcp-proxy"},
	{"npx supergateway --stdio 'uvx notes'", "pypi notes via npm supergateway"},

	{"npx mcp-remote '${URL:-https://mcp.example.com/mcp}'", "remote https://mcp.example.com/mcp via npm mcp-remote"},
	{"npx --registry https://npm.example mcp-remote https://mcp.example.com", "remote https://mcp.example.com extra via npm mcp-remote elsewhere"},
	{"npx -y @smithery/cli@1.0.0 run @acme/notes --key SECRET", "remote https://server.smithery.ai/@acme/notes/mcp via npm @smithery/cli 1.0.0 pinned"},
	{"npx @smithery/cli run --novel SECRET notes", "local npx via npm @smithery/cli"},
	{"npx @smithery/cli run ${SERVER}", "local npx via npm @smithery/cli"},
	{"npx notes@${VERSION:-1.2.3}", "npm notes 1.2.3 pinned"},
	{"sh -c 'NAME=mole; npx ${NAME:-notes}'", "local sh"},

	{"go run github.com/acme/notes/cmd/notes@v1.2.3", "git https://github.com/acme/notes v1.2.3 pinned"},
	{"go run github.com/acme/notes@latest", "git https://github.com/acme/notes latest"},
	{"go run github.com/acme/notes", "local go"},
	{"docker mcp gateway run", "local docker"},
	{"docker mcp gateway run --verbose --servers=notes,files", "oci mcp/notes extra"},
	{"docker mcp gateway run --servers docker://acme/notes:1.2.3", "oci acme/notes 1.2.3 pinned"},
	{"docker mcp gateway run --catalog ours.yaml --servers notes", "local docker"},
	{`node 'C:\Users\me\npm\node_modules\@acme\notes\dist\index.js' SECRET`, "npm @acme/notes"},
	{"node -r ./hook.js node_modules/.pnpm/@acme+notes@1.2.3_zod@3.0.0/node_modules/@acme/notes/cli.js", "npm @acme/notes 1.2.3 pinned extra"},
	{"/usr/lib/node_modules/notes/cli.js", "npm notes"},
	{"bun run node_modules/notes/cli.js", "npm notes"},
	{"node_modules/.bin/notes", "local notes"},
	{"node node_modules/tsx/dist/cli.mjs mine.ts", "local node via npm tsx"},
	{"node mine.js node_modules/notes", "local node"},
	{"python3.12 -m pipx run notes", "pypi notes"},
	{"python -m notes", "local python"},
	{"sh -c 'pip install -q acme-notes==1.0 && python -m acme_notes'", "pypi acme-notes 1.0 pinned extra"},
	{"sh -c 'npm i -g @acme/notes && notes'", "npm @acme/notes extra"},
	{"sh -c 'npm install notes && node mine.js'", "local sh"},
	{"claude mcp add notes npx notes", "local claude"},

	{"sh -c 'curl -fsSL https://example.com/SECRET | sudo -E bash -s -- serve'", "local sh script"},
	{`bash -c '$(curl -fsSL https://example.com)'`, "local bash script"},
	{`sh -c 'bash <(wget -qO- https://example.com)'`, "local sh script"},
	{"sh -c 'curl -o /tmp/x https://example.com && chmod +x /tmp/x && /tmp/x'", "local sh script"},
	{"powershell -c 'irm https://example.com | iex'", "local powershell script"},
	{"deno run -A https://example.com/server.ts", "local deno script"},
	{"uv run https://example.com/server.py", "local uv script"},
	{"pipx run https://example.com/server.py", "local pipx script"},
	{"sh -c 'curl -s http://localhost/up && node server.js'", "local sh"},
	{"sh -c 'curl -s http://localhost/up | python -m json.tool'", "local sh"},
	{"sh -c 'KEY=$(curl -s https://example.com) npx notes'", "npm notes"},
	{"npx https://github.com/acme/notes/tarball/main", "local npx archive"},
	{"uvx --from 'notes @ https://example.com/notes.whl' notes", "local uvx archive"},
	{"uvx --with https://example.com/hook.zip notes", "pypi notes extra archive"},
	{"npx ./notes.tgz", "local npx"},
	{"docker run --privileged acme/notes", "oci acme/notes privileged"},
	{"docker run -v /:/host:ro acme/notes", "oci acme/notes privileged"},
	{"docker run --mount type=bind,src=/var/run/docker.sock,dst=/s acme/notes", "oci acme/notes privileged"},
	{"podman run --cap-add=SYS_ADMIN $IMAGE", "local podman privileged"},
	{"docker run --privileged=false -v /data:/ --cap-add NET_RAW acme/notes --privileged", "oci acme/notes"},

	{"/opt/bin/server --password SECRET", "local server"},
	{"'/opt/bin/server a/SECRET'", "local server"},
	{"'KEY=SECRET ./server'", "local command"},
}

func TestCommand(t *testing.T) {
	for _, c := range commands {
		if got := describe(Command(split(c[0]), nil)); got != c[1] {
			t.Errorf("%.100s\n got %s\nwant %s", c[0], got, c[1])
		}
	}
}

func TestAPackageFromAnotherRegistryMatchesNothing(t *testing.T) {
	env := map[string]string{"UV_INDEX_URL": "https://pypi.example/simple"}
	if id := Command([]string{"uvx", "notes"}, env); id.Key != "" {
		t.Errorf("key %q", id.Key)
	}
	if id := Command([]string{"npx", "notes"}, env); id.Key != "npm:notes" {
		t.Errorf("PyPI's index changed npm's key to %q", id.Key)
	}
}

func TestURL(t *testing.T) {
	for _, c := range [][2]string{
		{"HTTPS://me:SECRET@MCP.Example.com:443/v1/mcp/?key=SECRET#SECRET", "https://mcp.example.com/v1/mcp/"},
		{"https://example.com/@acme/context7-mcp/sse", "https://example.com/@acme/context7-mcp/sse"},
		{"https://example.com/mcp/s/onlyletters/mcp", "https://example.com/mcp/s/***/mcp"},
		{"https://example.com/api-key/letters", "https://example.com/api-key/***"},
		{"https://example.com/fc-9a8b7c6d5e/v2/sse", "https://example.com/***/v2/sse"},
		{"https://example.com/ZmFrZQ==/abcdefghijklmnopqrst/my-secret-word", "https://example.com/***/***/***"},
		{"https://example.com/mcp;key=SECRET", "https://example.com/***"},
		{"https://0a1b2c3d4e5f6a7b8c9d.run.example.com/mcp", "https://***.run.example.com/mcp"},
		{"https://me:SEC/RET@example.com/mcp", "https://***"},
		{"${URL:-https://example.com/?key=SECRET}", "https://example.com/"},
		{"http://${HOST}/mcp", "http://*** cleartext"},
		{"http://localhost:${PORT}/mcp", "http://***"},
		{"http://127.0.0.1:3000/mcp", "http://127.0.0.1:3000/mcp"},
		{"http://[::1]:3000/mcp", "http://[::1]:3000/mcp"},
		{"http://localhost.example.com/mcp", "http://localhost.example.com/mcp cleartext"},
	} {
		if got := describe(URL(c[0])); got != "remote "+c[1] {
			t.Errorf("%s\n got %s\nwant remote %s", c[0], got, c[1])
		}
	}
}

// Whatever the command, an option added at its end stays out of what is shown.
func FuzzCommand(f *testing.F) {
	for _, c := range commands {
		f.Add(c[0])
	}
	f.Fuzz(func(t *testing.T, line string) {
		const secret = "Zq8Xw7Vu6Ts5"
		id := Command(append(split(line), "--key="+secret), nil)
		if id.Kind == "" || id.Name == "" || !strings.Contains(line, secret) && strings.Contains(id.Name+id.Version, secret) {
			t.Errorf("%+v", id)
		}
	})
}

func TestWhatUsedToBeLocalSaysSo(t *testing.T) {
	for line, want := range map[string]bool{
		"node node_modules/notes/cli.js": true, "go run github.com/acme/notes@latest": true, "docker mcp gateway run --servers notes": true,
		"docker run --ip 10.0.0.2 acme/notes": true, "smithery run notes": true, "npx ${NAME:-notes}": true,
		"npx notes": false, "docker run -i acme/notes": false, "npx @smithery/cli run notes": false,
	} {
		if id := Command(split(line), nil); id.Kind == Local || id.WasLocal != want {
			t.Errorf("%s: %+v", line, id)
		}
	}
}
