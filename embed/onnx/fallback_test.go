package onnx

import (
	"slices"
	"strings"
	"testing"
)

func TestByteLevelWords(t *testing.T) {
	want := []string{"We", "'ve", " 42", " ", " cafés", "!?", "\n", "\n", "ok", "  "}
	var got []string
	for text := strings.Join(want, ""); text != ""; {
		n := byteLevelWord(text)
		got, text = append(got, text[:n]), text[n:]
	}
	if !slices.Equal(got, want) {
		t.Errorf("words = %q, want %q", got, want)
	}
}

func TestFallbackReadsAllOfALongWord(t *testing.T) {
	tokenizer, before, after, err := newTokenizer([]byte(`{
		"pre_tokenizer": {"type": "Whitespace"},
		"post_processor": {"type": "RobertaProcessing", "cls": ["<s>", 2], "sep": ["</s>", 3]},
		"model": {"type": "BPE", "vocab": {"a": 0, "語": 1, "<s>": 2, "</s>": 3}, "merges": []}}`))
	if err != nil || !slices.Equal(before, []int32{2}) || !slices.Equal(after, []int32{3}) {
		t.Fatalf("special tokens = %v and %v, %v; want [2] and [3]", before, after, err)
	}
	if got := tokenizer.Tokenize(strings.Repeat("語", 1000) + "\xff"); !slices.Equal(got, slices.Repeat([]int32{1}, 1000)) {
		t.Errorf("got %d tokens, want 1000 of id 1", len(got))
	}
}
