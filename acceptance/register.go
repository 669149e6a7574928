package acceptance

import _ "github.com/kaos-acceptance/kaos-acceptance/acceptance/pinned" // its specs belong to this suite
