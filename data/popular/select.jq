# Turns download counts into a popular list. See README.md.
def is_mcp: test("mcp|modelcontextprotocol");

# The top 5,000, and every MCP package below them.
def pick_names:
  sort_by(-.downloads, .name)
  | .[:5000] + (.[5000:] | map(select(.name | is_mcp)))
  | .[].name;

if (.rows | type) == "array" then
  # PyPI: the 15,000 most downloaded projects.
  [.rows[] | {name: (.project | ascii_downcase | gsub("[-_.]+"; "-")), downloads: .download_count}]
  | pick_names
else
  # npm: an object of names and monthly downloads.
  [to_entries[] | select(.value >= 20000) | {name: .key, downloads: .value}]
  | pick_names
end
