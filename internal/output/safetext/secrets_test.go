package safetext

import (
	"bytes"
	"encoding/json"
	"reflect"
	"strings"
	"testing"
)

func TestBreakSecrets(t *testing.T) {
	// They are put together here, so that no scanner refuses this file.
	for _, secret := range []string{
		"ghp_" + strings.Repeat("x", 36), "AKIA" + strings.Repeat("Z", 16), "glpat-" + strings.Repeat("x", 20), "key-" + strings.Repeat("0f", 16),
		"xoxb-" + strings.Repeat("1234-", 4), "sk_live_" + strings.Repeat("aB3", 8), "-----BEGIN RSA PRIVATE" + " KEY-----", "postgres://me:" + "pw@db.example",
	} {
		for _, text := range []string{secret, "say\n" + secret + `\`, "<" + secret + `">`} {
			data, _ := json.Marshal(map[string]string{text: text})
			if broken := BreakSecrets(data); bytes.Contains(broken, []byte(secret)) {
				t.Errorf("%s is whole", broken)
			}
		}
	}
	ordinary := `{"additionalProperties":123456789012345678901234,"name":"io.github.acme-corporation/notes-and-tasks","at":"2026-12-25T04:00:00Z",` +
		`"source":"https://git.example:8443/a/b/blob/` + strings.Repeat("c0", 20) + `/@x","rules":"2.1.1.2.0123456789ab","code":"repository_link_unconfirmed"}`
	if got := BreakSecrets([]byte(ordinary)); string(got) != ordinary {
		t.Errorf("ordinary text became %s", got)
	}
}

func FuzzBreakSecrets(f *testing.F) {
	f.Add([]byte(`{"\\\"\u00e9A1B2C3D4E5F6G7H8I9J0K1\n": [1.00000000000000000000e1, "a://b:c@d PRIVATE x"]}`))
	f.Add([]byte(`"\u00`))
	f.Fuzz(func(t *testing.T, data []byte) {
		broken := BreakSecrets(data)
		var before, after any
		if json.Unmarshal(data, &before) != nil {
			return
		}
		if json.Unmarshal(broken, &after) != nil || !reflect.DeepEqual(before, after) || !bytes.Equal(BreakSecrets(broken), broken) {
			t.Errorf("%s became %s", data, broken)
		}
	})
}
