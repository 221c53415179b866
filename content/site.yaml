title: The Lift Log
description: Experiments, what they showed, and how far to trust them.
source: liftlog
