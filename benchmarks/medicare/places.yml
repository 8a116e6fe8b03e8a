# These wordings are model-written. Never train or tune on them.
# A list of two is a request and then an answer.
- ["Could you dig up a {kind} somewhere in {place}?"]
- ["grandpa just moved to {place} and has to have a {kind}"]
- ["{place} - what do you have by way of a {kind}"]
- ["trying to track down a decent {kind} around {place} asap"]
- ["Point me to a {kind} in {place} that accepts my coverage."]
- ["we're relocating to {place}. Which {kind} would be closest?"]
- ["{kind} options, {place}"]
- ["I'd be grateful for a {kind}", "{place}"]
- ["gotta find a {kind}", "somewhere near {place} would be ideal"]
- ["a {kind} is what I'm after", "We're over in {place}."]
