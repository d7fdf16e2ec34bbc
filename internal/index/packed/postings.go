package packed

import "encoding/binary"

// A Posting says how often a term occurs in a row.
type Posting struct {
	Row   uint16
	Count uint16
}

// AppendPostings compresses list, whose rows ascend, onto dst. Each posting is
// a varint of the gap from the row before, whose low bit says that a count other than 1 follows.
func AppendPostings(dst []byte, list []Posting) []byte {
	var last uint16
	for _, p := range list {
		gap := uint64(p.Row-last) << 1
		last = p.Row
		if p.Count == 1 {
			dst = binary.AppendUvarint(dst, gap)
		} else {
			dst = binary.AppendUvarint(binary.AppendUvarint(dst, gap|1), uint64(p.Count))
		}
	}
	return dst
}

// ReadPostings appends the postings in data to dst: at most one for each byte.
func ReadPostings(dst []Posting, data []byte) []Posting {
	var row uint16
	for i := 0; i < len(data); {
		var gap uint32
		gap, i = uvarint(data, i)
		row += uint16(gap >> 1)
		count := uint32(1)
		if gap&1 != 0 {
			count, i = uvarint(data, i)
		}
		dst = append(dst, Posting{row, uint16(count)})
	}
	return dst
}

// uvarint is binary.Uvarint at an offset, small enough to be inlined.
func uvarint(data []byte, i int) (v uint32, next int) {
	for shift := 0; i < len(data); shift += 7 {
		b := data[i]
		i++
		v |= uint32(b&0x7f) << (shift & 31)
		if b < 0x80 {
			break
		}
	}
	return v, i
}
