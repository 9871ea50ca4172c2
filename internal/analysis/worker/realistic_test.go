package worker

import (
	"bytes"
	"testing"

	"github.com/mcpassay/mcpassay/evidence"
	"github.com/mcpassay/mcpassay/internal/sim"
)

var ping = []evidence.Tool{{Name: "ping", Description: "Answers"}}

func TestRealisticArchives(t *testing.T) {
	p := newPool(t)
	for _, registry := range []string{evidence.NPM, evidence.PyPI} {
		data := sim.Realistic(registry, ping, "# Notes", sim.MedianHeft, 1)
		if !bytes.Equal(data, sim.Realistic(registry, ping, "# Notes", sim.MedianHeft, 1)) {
			t.Errorf("%s: one seed gave two archives", registry)
		}
		if c, err := p.Read(t.Context(), data); err != nil || len(c.Tools) != 1 || c.Readme != "# Notes" || c.Cut {
			t.Errorf("%s: got %+v, %v", registry, c, err)
		}
	}
}

func BenchmarkRealistic(b *testing.B) {
	p := newPool(b)
	for name, heft := range map[string]sim.Heft{"median": sim.MedianHeft, "mean": sim.MeanHeft} {
		for _, registry := range []string{evidence.NPM, evidence.PyPI} {
			data := sim.Realistic(registry, ping, "", heft, 1)
			b.Run(name+"/"+registry, func(b *testing.B) {
				for b.Loop() {
					if _, err := p.Read(b.Context(), data); err != nil {
						b.Fatal(err)
					}
				}
				b.ReportMetric(float64(len(data))/1000, "kB")
			})
		}
	}
}
