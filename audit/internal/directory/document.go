package directory

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"os"

	"github.com/mcpassay/mcpassay/internal/files/textfile"
)

const maxBytes = 256 << 20

// document is one file of a site, on disk or in memory.
type document struct {
	*io.SectionReader
	// name is safe to print.
	name string
	file *os.File
}

func inMemory(name string, data []byte) *document {
	return &document{SectionReader: io.NewSectionReader(bytes.NewReader(data), 0, int64(len(data))), name: name}
}

// onDisk reads what is no regular file, such as a pipe, into memory.
func onDisk(path string) (*document, error) {
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() || info.Size() > maxBytes {
		data, err := textfile.ReadBytes(path, maxBytes)
		return inMemory(path, data), err
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	// A build may have replaced the file since.
	if opened, err := file.Stat(); err == nil {
		info = opened
	}
	return &document{io.NewSectionReader(file, 0, info.Size()), path, file}, nil
}

func (d *document) close() {
	if d.file != nil {
		_ = d.file.Close() // it was only read
	}
}

// part returns what can be read of a range.
func (d *document) part(offset, length int64) []byte {
	data := make([]byte, length)
	n, _ := d.ReadAt(data, max(0, offset))
	return data[:n]
}

func (d *document) text() ([]byte, error) { return textfile.Normalize(d.name, d.part(0, d.Size())) }

// scan calls each for every piece that runs from one start to the next.
func (d *document) scan(start string, each func([]byte) error) error {
	scanner, mark := bufio.NewScanner(io.NewSectionReader(d, 0, d.Size())), []byte(start)
	scanner.Buffer(make([]byte, 1<<20), maxBytes)
	scanner.Split(func(data []byte, atEOF bool) (int, []byte, error) {
		if len(data) == 0 {
			return 0, nil, nil
		}
		if next := bytes.Index(data[1:], mark); next >= 0 {
			return next + 1, data[:next+1], nil
		} else if atEOF {
			return len(data), data, nil
		}
		return 0, nil, nil
	})
	for scanner.Scan() {
		if piece := scanner.Bytes(); bytes.HasPrefix(piece, mark) {
			if err := each(piece); err != nil {
				return err
			}
		}
	}
	if err := scanner.Err(); err != nil {
		return fmt.Errorf("%s: %w", d.name, err)
	}
	return nil
}
