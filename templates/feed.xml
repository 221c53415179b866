<?xml version="1.0" encoding="utf-8"?>
<feed xmlns="http://www.w3.org/2005/Atom" xml:lang="{{ site.language }}">
<title>{{ site.title }}</title>
{% if site.description %}
<subtitle>{{ site.description }}</subtitle>
{% endif %}
<id>{{ identity("") }}</id>
<link rel="self" type="application/atom+xml" href="{{ root }}feed.xml"/>
<link href="{{ root or './' }}"/>
{% if updated %}
<updated>{{ updated }}T00:00:00Z</updated>
{% endif %}
<author><name>{{ site.author or site.title }}</name></author>
{% for entry in entries %}
<entry>
<title>{{ entry.title }}</title>
<id>{{ identity(entry.first_url) }}</id>
<link href="{{ root }}{{ entry.url | urlencode }}"/>
{% if updated %}
<updated>{{ entry.updated or undated }}T00:00:00Z</updated>
{% endif %}
{% if entry.date %}
<published>{{ entry.date }}T00:00:00Z</published>
{% endif %}
{% if entry.author %}
<author><name>{{ entry.author }}</name></author>
{% endif %}
{% for tag in entry.tags %}
<category term="{{ tag }}"/>
{% endfor %}
<summary>{{ entry.summary }}</summary>
</entry>
{% endfor %}
</feed>
