package launch

import (
	"testing"

	"github.com/mcpassay/mcpassay/internal/ecosystem"
)

func TestDotnetAndCargo(t *testing.T) {
	for _, c := range [][2]string{
		{"dnx Acme.Notes@1.2.3 --yes", "nuget acme.notes 1.2.3 pinned"},
		{"dnx -y Acme.Notes --version 1.2.3-beta.1 -- --key SECRET", "nuget acme.notes 1.2.3-beta.1 pinned"},
		{"dnx Acme.Notes --key SECRET --version:1.2.3", "nuget acme.notes 1.2.3 pinned"},
		{"dnx Acme.Notes@[1.2.3]", "nuget acme.notes 1.2.3 pinned"},
		{"dnx Acme.Notes@[1.0,2.0)", "nuget acme.notes <unknown>"},
		{"dnx Acme.Notes@1.*", "nuget acme.notes 1.*"},
		{"dnx Acme.Notes --prerelease", "nuget acme.notes prerelease"},
		{"dnx Acme.Notes -- --version 9.9.9 --source SECRET", "nuget acme.notes"},
		{"dnx Acme.Notes@1.2.3 --yes --source https://me:SECRET@nuget.example/v3/index.json", "nuget acme.notes 1.2.3 pinned elsewhere"},
		{"dnx --add-source=./feed Acme.Notes", "nuget acme.notes elsewhere"},
		{"dnx Acme.Notes --configfile nuget.config", "nuget acme.notes elsewhere"},
		{"dnx Acme.Notes --source " + ecosystem.NuGet.Registry, "nuget acme.notes"},
		{"dnx --novel SECRET Acme.Notes", "local dnx"},
		{"dnx", "local dnx"},
		{"./tools/dnx Acme.Notes", "local dnx"},
		{"cmd /c dnx.cmd Acme.Notes@1.2.3 --yes", "nuget acme.notes 1.2.3 pinned"},
		{"dotnet tool exec Acme.Notes@1.2.3 --yes", "nuget acme.notes 1.2.3 pinned"},
		{"dotnet dnx Acme.Notes", "nuget acme.notes"},
		{"dotnet tool run notes", "local dotnet"},
		{"dotnet run --project Notes.csproj", "local dotnet"},
		{"cargo install notes_mcp@1.2.3 --locked", "cargo notes-mcp 1.2.3 pinned"},
		{"cargo +stable install --version =1.2.3 notes", "cargo notes 1.2.3 pinned"},
		{"cargo install notes --version ^1.2", "cargo notes ^1.2"},
		{"cargo install notes other", "cargo notes extra"},
		{"cargo install notes --registry ours", "cargo notes elsewhere"},
		{"cargo install --git https://github.com/acme/notes --rev " + commit + " notes", "git https://github.com/acme/notes " + commit + " pinned"},
		{"sh -c 'cargo install -q notes@1.2.3 && notes --key SECRET'", "cargo notes 1.2.3 pinned extra"},
		{"cargo install notes --path .", "local cargo"},
		{"cargo run --release", "local cargo"},
		{"cargo install", "local cargo"},
	} {
		if got := describe(Command(split(c[0]), nil)); got != c[1] {
			t.Errorf("%s\n got %s\nwant %s", c[0], got, c[1])
		}
	}
}
