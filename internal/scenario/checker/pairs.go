package checker

// firstUnpaired gives each of the wanted things a seen one of its own that fits it. It returns the first that gets none, or -1.
func firstUnpaired(wanted, seen int, fits func(wanted, seen int) bool) int {
	p := pairing{seen: seen, fits: fits, owner: map[int]int{}}
	for i := range wanted {
		if !p.place(i, map[int]bool{}) {
			return i
		}
	}
	return -1
}

// A pairing is a bipartite matching, grown by augmenting paths.
type pairing struct {
	seen int
	fits func(wanted, seen int) bool
	// owner has the wanted thing that each seen one is given to.
	owner map[int]int
}

// place takes a free partner, or else one whose owner can move on.
func (p pairing) place(i int, tried map[int]bool) bool {
	for j := range p.seen {
		if _, taken := p.owner[j]; !taken && p.fits(i, j) {
			p.owner[j] = i
			return true
		}
	}
	for j := range p.seen {
		other, taken := p.owner[j]
		if !taken || tried[j] || !p.fits(i, j) {
			continue
		}
		tried[j] = true
		if p.place(other, tried) {
			p.owner[j] = i
			return true
		}
	}
	return false
}
