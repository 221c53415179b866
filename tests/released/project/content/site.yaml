title: Shop tests
description: What we tried, and what it did
author: The growth team
url: https://acme.github.io/repo/
source: Made-up data
language: en-GB
navigation: {Tests: experiments/, About: about/}
colors: {paper: "#FFFFFF", control: "#1F4E79"}
per_page: 10
defaults: {units: visitors}
