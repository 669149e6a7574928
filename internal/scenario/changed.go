package scenario

import (
	"github.com/kaos-acceptance/kaos-acceptance/internal/scenario/format"
	"github.com/kaos-acceptance/kaos-acceptance/internal/scenario/manifest"
)

// Unplayable is the cause of a failure that lies in the suite's own means.
const Unplayable = "the turn could not be played"

// applyChanges comes after a scenario's checks, so that its cases judge a mutant and no refusal does.
func (o Options) applyChanges(scenarios []*format.Scenario) error {
	for _, s := range scenarios {
		text, isChanged := o.Changed[s.File()]
		if !isChanged {
			continue
		}
		objects, err := manifest.Unpack(s.File(), []byte(text))
		if err != nil {
			return err
		}
		for _, object := range objects {
			s.Objects.Put(object)
		}
	}
	return nil
}
