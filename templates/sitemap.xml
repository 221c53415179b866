<?xml version="1.0" encoding="utf-8"?>
{% if parts %}
<sitemapindex xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">
{% for address in parts %}
<sitemap><loc>{{ address }}</loc></sitemap>
{% endfor %}
</sitemapindex>
{% else %}
<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">
{% for address, date in pages %}
<url><loc>{{ address }}</loc>{% if date %}<lastmod>{{ date }}</lastmod>{% endif %}</url>
{% endfor %}
</urlset>
{% endif %}
