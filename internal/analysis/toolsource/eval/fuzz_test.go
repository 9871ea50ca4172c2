package eval

import (
	"encoding/json"
	"flag"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/mcpassay/mcpassay/internal/analysis/toolsource/source"
)

// FuzzRun gives each input a hundredth of the steps, so that small ones can show work that is not paid for.
// The middle of the source is repeated, which is how little text makes much work.
func FuzzRun(f *testing.F) {
	const (
		scale   = 100
		maxTime = 20 * time.Second / scale
		// What is allocated includes garbage, and so may be several times what a worker may hold.
		maxAllocated = 8 * (256 << 20) / scale
		longest      = 8 << 10
	)
	addSeeds(f)
	fuzzing := flag.Lookup("test.fuzz").Value.String() != ""
	f.Fuzz(func(t *testing.T, start, middle, end string) {
		text := start + strings.Repeat(middle, 14) + end
		if len(text) > longest {
			return
		}
		files := map[string]source.File{"a.js": {Text: []byte(text + "\n//tool")}, "b.py": {Text: []byte(text + "\n#tool")}}
		result, took, allocated := measure(files, stepBudget/scale)
		for tries := 0; fuzzing && tries < 3 && took > maxTime; tries++ { // the machine may be busy
			_, took, _ = measure(files, stepBudget/scale)
		}
		if result.Fault != "" || fuzzing && (took > maxTime || allocated > maxAllocated) {
			t.Errorf("took %v and %d MiB; fault %q", took, allocated>>20, result.Fault)
		}
		for _, tool := range result.Tools {
			if _, err := json.Marshal(tool); err != nil || tool.Name == "" {
				t.Errorf("%+v: %v", tool, err)
			}
		}
	})
}

func measure(files map[string]source.File, steps int) (result Result, took time.Duration, allocated uint64) {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	began := time.Now()
	result = run(files, steps)
	took = time.Since(began)
	runtime.ReadMemStats(&after)
	return result, took, after.TotalAlloc - before.TotalAlloc
}

func addSeeds(f *testing.F) {
	paths, _ := filepath.Glob("../testdata/*.txtar")
	for _, path := range paths {
		fixture, err := txtar.ParseFile(path)
		if err != nil {
			f.Fatal(err)
		}
		for _, file := range fixture.Files {
			f.Add(string(file.Data), "", "")
		}
	}
	f.Add("l=[];l.push(l);", "l.push(...l);", "l();l.flat().map(l).join(l)")
	f.Add("l=[]\nl.append(l)\n", "l.extend(l)\n", "l();dict(zip(l,l));FastMCP(tools=l)")
	f.Add(`s="<,";`, "s=s+s;", `for(x of s.split(","))v.tool(x,s.replace(/<|,/g,x).trim(),{type:"object",s},f)`)
	f.Add("s='{a}%s'\n", "s+=s\n", "@m.tool(description=dedent(s.format(a=s)%s))\ndef f(a:Annotated[str,s]=s):pass")
	f.Add("a=z.string();", "a=z.object({a,...a,b:z.union([a,a])});", `v.tool("t","d",a,f)`)
	f.Add("f=(...a)=>a;C=class{};", "f=f.bind(f,f);C=class extends C{tool(){super.tool(f())}};", "new C().tool(Object.assign(f,C))")
	f.Add("class C:a:int\n", "class C(C,C):\n def __init__(s,*a,**k):super().__init__(*a,*a,**k)\n", "m.add_tool(C(C));getmembers(C())")
}

func TestAPanicIsReportedAndKeepsWhatWasFound(t *testing.T) {
	m := &machine{}
	m.phase(10, func() {
		m.instructions = "Found"
		panic("planted")
	})
	if m.fault != "panic: planted" || !m.cut || m.instructions != "Found" {
		t.Errorf("got %q, cut %v", m.fault, m.cut)
	}
}
