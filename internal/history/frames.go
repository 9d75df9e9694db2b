package history

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"os"
	"path/filepath"
	"slices"
)

// Format is the version of the files that this release writes.
const Format = 2

// A history file is a preamble (magic, format, run id) and then frames: a length, a checksum and a
// payload. Each checksum continues from the one before, starting from the preamble and the file's
// name, so a frame that is missing, moved or taken from another file does not verify. An empty frame
// ends the file; without it the file was cut short.
const (
	magic        = "orderbench"
	preambleSize = len(magic) + 2 + 4
	maxFrame     = 16 << 20
)

// ErrNewerFormat means that a later release wrote the run.
var ErrNewerFormat = errors.New("the run was saved by a newer orderbench; upgrade to open it")

func firstSum(preamble []byte, path string) uint32 {
	return crc32.Update(crc32.Checksum(preamble, castagnoli), castagnoli, []byte(filepath.Base(path)))
}

type frameWriter struct {
	file *os.File
	sum  uint32
	buf  []byte
	err  error // the first failure; nothing is written after it
}

func createFrames(path string, run uint32) (*frameWriter, error) {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	if err != nil {
		return nil, err
	}
	preamble := binary.LittleEndian.AppendUint16([]byte(magic), Format)
	preamble = binary.LittleEndian.AppendUint32(preamble, run)
	_, err = file.Write(preamble)
	return &frameWriter{file: file, sum: firstSum(preamble, path), err: err}, nil
}

func (w *frameWriter) write(payload []byte) {
	if w.err != nil {
		return
	}
	w.sum = crc32.Update(w.sum+1, castagnoli, payload)
	w.buf = binary.LittleEndian.AppendUint32(w.buf[:0], uint32(len(payload)))
	w.buf = binary.LittleEndian.AppendUint32(w.buf, w.sum)
	w.buf = append(w.buf, payload...)
	_, w.err = w.file.Write(w.buf)
}

func (w *frameWriter) close() error {
	w.write(nil)
	return errors.Join(w.err, w.file.Close())
}

// readFrames gives fn each verified frame of the file, which must be of the given run, if one is given.
func readFrames(path string, run *uint32, fn func(payload []byte) error) error {
	name := filepath.Base(path)
	file, err := os.Open(path)
	if err != nil {
		return fmt.Errorf("the %s file cannot be read: %w", name, errors.Unwrap(err))
	}
	defer file.Close()
	in := bufio.NewReader(file)
	short := fmt.Errorf("the %s file is cut short", name)
	damaged := fmt.Errorf("the %s file is damaged", name)

	preamble := make([]byte, preambleSize)
	if _, err := io.ReadFull(in, preamble); err != nil {
		return short
	}
	if !bytes.HasPrefix(preamble, []byte(magic)) {
		return damaged
	}
	if binary.LittleEndian.Uint16(preamble[len(magic):]) > Format {
		return ErrNewerFormat
	}
	if run != nil && *run != binary.LittleEndian.Uint32(preamble[len(magic)+2:]) {
		return fmt.Errorf("the %s file is not of this run", name)
	}
	sum := firstSum(preamble, path)

	var head [8]byte
	var payload []byte
	for {
		if _, err := io.ReadFull(in, head[:]); err != nil {
			return short
		}
		size := int(binary.LittleEndian.Uint32(head[:]))
		if size > maxFrame {
			return damaged
		}
		payload = slices.Grow(payload[:0], size)[:size]
		if _, err := io.ReadFull(in, payload); err != nil {
			return short
		}
		if sum = crc32.Update(sum+1, castagnoli, payload); sum != binary.LittleEndian.Uint32(head[4:]) {
			return damaged
		}
		if size == 0 {
			if _, err := in.ReadByte(); err != io.EOF {
				return damaged
			}
			return nil
		}
		if err := fn(payload); err != nil {
			return fmt.Errorf("%w: %w", damaged, err)
		}
	}
}
