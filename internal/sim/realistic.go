package sim

import (
	"encoding/base64"
	"fmt"
	"math/rand/v2"
	"strings"

	"github.com/mcpassay/mcpassay/evidence"
)

// A Heft is how much an archive holds beside its tools.
type Heft struct {
	// modules is the number of files that are evaluated, and assets the bytes that are only inflated.
	modules, assets int
}

// These match the size and reading time of the 38 npm releases in the accuracy test, of which three make most of the mean.
var (
	MedianHeft = Heft{modules: 24, assets: 40_000}     // 49 kB and 22 ms
	MeanHeft   = Heft{modules: 160, assets: 1_750_000} // 1.8 MB and 140 ms
)

// Realistic returns a fictional npm tarball or, for another registry, a wheel, that holds just the given tools.
// Equal arguments give equal bytes.
func Realistic(registry string, tools []evidence.Tool, readme string, heft Heft, seed uint64) []byte {
	random := rand.New(rand.NewPCG(seed, 0))
	assets := make([]byte, heft.assets)
	for i := range assets {
		assets[i] = byte(random.Uint32())
	}
	encoded := base64.StdEncoding.EncodeToString(assets)
	if registry == evidence.NPM {
		files := map[string]string{
			"package/package.json": `{"bin": "dist/index.js"}`, "package/README.md": readme,
			"package/dist/index.js": javaScript(tools), "package/dist/index.js.map": encoded,
		}
		for i := range heft.modules {
			files[fmt.Sprintf("package/dist/part%d.js", i)] = filler(scriptFiller, random)
		}
		return Tarball(files)
	}
	files := map[string]string{
		"notes-1.0.0.dist-info/METADATA": "Metadata-Version: 2.4\nName: notes\n\n" + readme,
		"notes/server.py":                python(tools), "notes/assets.dat": encoded,
	}
	for i := range heft.modules {
		files[fmt.Sprintf("notes/part%d.py", i)] = filler(pythonFiller, random)
	}
	return Zip(files)
}

// The fillers speak of tools, so that they are evaluated, and define none.
const (
	scriptFiller = `export async function load%[1]x(client, options = {}) {
  const query = { page: options.page ?? 1, size: %[2]d, kinds: ["open", "closed"].map((kind) => kind.toUpperCase()) };
  const reply = await client.get("/items/%[1]x", query);
  if (!reply.ok) throw new ToolError("Could not load the items: " + reply.status);
  return { content: reply.items.map((item) => ({ type: "text", text: item.title })) };
}
`
	pythonFiller = `async def load_%[1]x(client, page: int = 1):
    query = {"page": page or 1, "size": %[2]d, "kinds": [kind.upper() for kind in ["open", "closed"]]}
    reply = await client.get("/items/%[1]x", query)
    if not reply.ok:
        raise ToolError(f"Could not load the items: {reply.status}")
    return {"content": [{"type": "text", "text": item.title} for item in reply.items]}

`
)

func filler(format string, random *rand.Rand) string {
	const functions = 14
	var b strings.Builder
	for range functions {
		fmt.Fprintf(&b, format, random.Uint32(), random.IntN(100))
	}
	return b.String()
}
