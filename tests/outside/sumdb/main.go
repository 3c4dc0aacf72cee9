// Command sumdb checks claims about a hall's log with the code that checks Go's checksum database.
// It reads a verifier key and claims as JSON, and prints for each claim why it does not hold, or
// an empty string if it does.
package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"os"
	"strconv"
	"strings"

	"golang.org/x/mod/sumdb/note"
	"golang.org/x/mod/sumdb/tlog"
)

// A claim is that the hall signed Checkpoint and, by its Kind, that the tree holds Envelope at
// Index, begins with the tree of Older, or is made of Entries.
type claim struct {
	Kind       string
	Checkpoint string
	Older      string
	Index      int64
	Hashes     []tlog.Hash
	Envelope   map[string]any
	Entries    []map[string]any
}

func main() {
	var input struct {
		VerifierKey string
		Claims      []claim
	}
	if err := json.NewDecoder(os.Stdin).Decode(&input); err != nil {
		log.Fatal(err)
	}
	verifier, err := note.NewVerifier(input.VerifierKey)
	if err != nil {
		log.Fatal(err)
	}
	faults := make([]string, len(input.Claims))
	for i, c := range input.Claims {
		if err := check(verifier, c); err != nil {
			faults[i] = err.Error()
		}
	}
	if err := json.NewEncoder(os.Stdout).Encode(faults); err != nil {
		log.Fatal(err)
	}
}

func check(verifier note.Verifier, c claim) error {
	tree, err := open(verifier, c.Checkpoint)
	if err != nil {
		return err
	}
	switch c.Kind {
	case "inclusion":
		return tlog.CheckRecord(c.Hashes, tree.N, tree.Hash, c.Index, tlog.RecordHash(leaf(c.Envelope)))
	case "consistency":
		older, err := open(verifier, c.Older)
		if err != nil {
			return err
		}
		return tlog.CheckTree(c.Hashes, tree.N, tree.Hash, older.N, older.Hash)
	case "entries":
		return checkEntries(tree, c.Entries)
	}
	panic("unknown kind of claim: " + c.Kind)
}

// open verifies a checkpoint. tlog.ParseTree would insist on the origin of Go's own database.
func open(verifier note.Verifier, checkpoint string) (tlog.Tree, error) {
	signed, err := note.Open([]byte(checkpoint), note.VerifierList(verifier))
	if err != nil {
		return tlog.Tree{}, err
	}
	lines := strings.Split(signed.Text, "\n")
	if len(lines) != 4 || lines[0] != verifier.Name() {
		return tlog.Tree{}, fmt.Errorf("not a checkpoint of %s", verifier.Name())
	}
	size, sizeErr := strconv.ParseInt(lines[1], 10, 64)
	root, rootErr := tlog.ParseHash(lines[2])
	return tlog.Tree{N: size, Hash: root}, errors.Join(sizeErr, rootErr)
}

func checkEntries(tree tlog.Tree, entries []map[string]any) error {
	var stored []tlog.Hash
	reader := tlog.HashReaderFunc(func(indexes []int64) (hashes []tlog.Hash, _ error) {
		for _, index := range indexes {
			hashes = append(hashes, stored[index])
		}
		return hashes, nil
	})
	for n, envelope := range entries {
		hashes, err := tlog.StoredHashes(int64(n), leaf(envelope), reader)
		if err != nil {
			return err
		}
		stored = append(stored, hashes...)
	}
	size := int64(len(entries))
	root, err := tlog.TreeHash(size, reader)
	if err == nil && tree != (tlog.Tree{N: size, Hash: root}) {
		return errors.New("the entries make another tree")
	}
	return err
}

// leaf is an envelope's RFC 8785 form. Marshal sorts keys, and no envelope needs an escape.
func leaf(envelope map[string]any) []byte {
	data, err := json.Marshal(envelope)
	if err != nil {
		panic(err)
	}
	return data
}
