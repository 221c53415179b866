title: Our experiments
description: What we tested, and what we decided.
# author: Your name or team
# source: Our analytics                   # the credit under every chart
# url: https://example.github.io/reports/ # `liftlog publish` and the workflow find this themselves
