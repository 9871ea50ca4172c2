package audit

import (
	"cmp"
	"context"
	"errors"
	"io"
	"regexp"
	"slices"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcpassay/mcpassay/audit/internal/directory"
	"github.com/mcpassay/mcpassay/audit/internal/policy"
	"github.com/mcpassay/mcpassay/evidence"
	"github.com/mcpassay/mcpassay/internal/subject/launch"
	"github.com/mcpassay/mcpassay/internal/version"
)

const maxAgentServers = 50

type checkInput struct {
	Target string `json:"target" jsonschema:"A launch command such as 'npx -y NAME@1.2.0', npm:NAME, pypi:NAME, a container image, an endpoint's address, a package's web page, or an mcpServers block."`
}

type searchInput struct {
	Query string `json:"query" jsonschema:"Words of a server's, package's or publisher's name."`
}

// agentReply holds verdicts, codes, identifiers and our own wording. A publisher's prose could steer the model that reads it.
type agentReply struct {
	Servers []agentServer `json:"servers"`
	Notes   []string      `json:"notes,omitempty"`
}

type agentServer struct {
	Kind       string           `json:"kind"`
	Identifier string           `json:"identifier"`
	Version    string           `json:"version,omitempty"`
	Verdict    evidence.Verdict `json:"verdict"`
	Meaning    string           `json:"meaning"`
	Score      *int             `json:"score,omitempty"`
	Fails      bool             `json:"fails_policy"`
	Publisher  string           `json:"publisher,omitempty" jsonschema:"The domain or GitHub account that is proved to publish it."`
	Listing    string           `json:"listing,omitempty"`
	Tools      int              `json:"tools,omitempty" jsonschema:"How many of its tools were seen."`
	Flags      []agentFlag      `json:"flags"`
	Page       string           `json:"page,omitempty"`
}

type agentFlag struct {
	Code    string `json:"code"`
	Meaning string `json:"meaning"`
	Fails   bool   `json:"fails"`
}

// Serve answers an agent as an MCP server until in ends. Each answer is from the site's newest evidence, at the time that now gives.
func Serve(ctx context.Context, o Options, now func() time.Time, in io.ReadCloser, out io.WriteCloser) error {
	// A fault in the user's own files should show at once, and not in the middle of a conversation.
	j := &judge{Options: o, policy: policy.ForAudit()}
	if err := cmp.Or(j.policy.Load(o.Policy), j.useLock()); err != nil {
		return err
	}
	server := mcp.NewServer(&mcp.Implementation{Name: "mcpassay", Version: version.String()}, nil)
	hints := &mcp.ToolAnnotations{ReadOnlyHint: true, IdempotentHint: true, OpenWorldHint: new(true)}
	mcp.AddTool(server, &mcp.Tool{
		Name: "check_server", Title: "Check an MCP server", Annotations: hints,
		Description: "Tells what public data shows about an MCP server, without running it: the verdict for the version that would run, its proved publisher and any warnings. " +
			"Useful ahead of installing or recommending a server.",
	}, func(ctx context.Context, _ *mcp.CallToolRequest, in checkInput) (*mcp.CallToolResult, agentReply, error) {
		return answerAgent(o, now(), func(o Options) (Report, error) { return Ask(ctx, o, in.Target) })
	})
	mcp.AddTool(server, &mcp.Tool{
		Name: "search_servers", Title: "Search MCP servers", Annotations: hints,
		Description: "Finds up to ten MCP servers in the directory by name, each with its verdict, its proved publisher, and the package or address to use.",
	}, func(ctx context.Context, _ *mcp.CallToolRequest, in searchInput) (*mcp.CallToolResult, agentReply, error) {
		return answerAgent(o, now(), func(o Options) (Report, error) { return search(ctx, o, in.Query) })
	})
	return server.Run(ctx, &mcp.IOTransport{Reader: in, Writer: out})
}

func answerAgent(o Options, now time.Time, ask func(Options) (Report, error)) (*mcp.CallToolResult, agentReply, error) {
	reply, asked := agentReply{Servers: []agentServer{}}, o
	asked.Now, asked.unnamed, asked.Warn = now, true, func(err error) {
		if o.warn(err); errors.Is(err, directory.ErrKept) {
			reply.Notes = append(reply.Notes, "The directory could not be reached, so this is from an earlier copy.")
		}
	}
	report, err := ask(asked)
	if err == nil && len(report.Errors) > 0 {
		err = errors.New(report.Errors[0])
	}
	if len(report.Unchecked) > 0 {
		reply.Notes = append(reply.Notes, "A live check could not be completed, which says nothing about the server.")
	}
	if len(report.Servers) > maxAgentServers {
		err = errors.New("too many servers at once; ask about 50 at most")
	}
	for _, s := range report.Servers {
		reply.Servers = append(reply.Servers, forAgent(s))
	}
	if len(report.Servers) == 0 {
		reply.Notes = append(reply.Notes, "Nothing was found.")
	}
	return nil, reply, err
}

var identifier = regexp.MustCompile(`^[\w@.:/*+^~!=<>-]{1,200}$`)

var meanings = map[evidence.Verdict]string{
	evidence.VerdictVerified:         "The checks found no obvious problem in public data. No person reviewed the code, and it is no guarantee.",
	evidence.VerdictNotVerified:      "It failed a check, or the directory's operator withholds the mark.",
	evidence.VerdictInsufficientData: "Too little is public for a verdict. That is no fault; the publisher is the better guide.",
	evidence.VerdictStale:            "The last check is too old to rely on.",
	evidence.VerdictDelisted:         "It is no longer listed.",
}

const (
	untraced = "The target does not show which published server it is, so nothing was looked up. A name needs its registry, as in npm:NAME; search_servers finds a server by name."
	partly   = "The verdict is for this server alone. The command also runs code that was not checked."
)

func forAgent(s Server) agentServer {
	a := agentServer{
		Kind: s.Kind, Identifier: identifier.FindString(s.Identifier), Version: identifier.FindString(cmp.Or(s.Release, s.Version)),
		Verdict: s.Verdict, Meaning: cmp.Or(meanings[s.Verdict], "It has not been checked, which says nothing for or against it."), Score: s.Score, Fails: s.Fails(),
		Listing: identifier.FindString(s.Listing), Tools: s.Tools, Flags: []agentFlag{},
	}
	// A slug is made from the listing's name.
	if a.Listing != "" {
		a.Page = s.Page
	}
	if !s.Publisher.Gateway {
		a.Publisher = identifier.FindString(s.Publisher.Name)
	}
	for _, f := range s.Flags {
		// The directory was not asked about what cannot be traced, and may well hold it.
		if f.Code == policy.Unknown && s.Kind == launch.Local {
			a.Meaning = untraced
			a.Flags = append(a.Flags, agentFlag{f.Code, "It cannot be traced to a published package or address.", f.Fails})
			continue
		}
		if s.Verdict == evidence.VerdictVerified && slices.Contains(uncovered, f.Code) {
			a.Meaning = partly
		}
		a.Flags = append(a.Flags, agentFlag{f.Code, policy.Describe(f.Code).Summary + ".", f.Fails})
	}
	a.Flags = slices.Compact(a.Flags)
	return a
}
