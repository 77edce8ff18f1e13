//! What a page declares about itself.

use super::page;

fn linked(json: &str) -> String {
    format!("<script type='application/ld+json'>{json}</script>")
}

/// The facts of a page about a kettle that has this markup as well.
fn facts(markup: &str) -> String {
    let html =
        format!("<title>Copper kettle | Hob</title><h1>Copper kettle</h1><p>It boils water.</p>{markup}");
    let facts = page(&html).unwrap().facts;
    facts.iter().map(|(name, value)| format!("{name}: {value}")).collect::<Vec<_>>().join(" / ")
}

fn offered(offers: &str) -> String {
    facts(&linked(&format!(r#"{{"@type": "Product", "name": "Copper kettle", "offers": {offers}}}"#)))
}

#[test]
fn a_price_is_read_as_shops_write_it() {
    for (written, shown) in [
        ("39", "39"),
        ("39.5", "39.50"),
        ("299.99000000000001", "299.99"),
        (r#""$1,299.50""#, "1299.50"),
        (r#""1,299""#, "1299"),
        (r#""39,99""#, "39.99"),
        (r#""1.299,00""#, "1299.00"),
        (r#""12 990 ₽""#, "12990"),
        ("0.004", "0.004"),
    ] {
        let offer = format!(r#"{{"price": {written}, "priceCurrency": "EUR"}}"#);
        assert_eq!(offered(&offer), format!("price: {shown} EUR"));
    }
    for placeholder in ["0", r#""0,00""#, r#""""#, "null", "-1", r#""Call us""#, r#""$50 $40""#] {
        assert_eq!(offered(&format!(r#"{{"price": {placeholder}, "priceCurrency": "EUR"}}"#)), "");
    }
}

#[test]
fn several_offers_give_a_range() {
    let offer = |price, currency, state| {
        format!(
            r#"{{"price": {price}, "priceCurrency": "{currency}", "availability": "https:\/\/schema.org\/{state}"}}"#
        )
    };
    let two = |first: String, second: String| offered(&format!("[{first}, {second}]"));
    assert_eq!(
        two(offer(45, "USD", "OutOfStock"), offer(30, "USD", "InStock")),
        "price: 30 to 45 USD (2 offers) / availability: in stock (1 of 2 offers)"
    );
    assert_eq!(
        two(offer(45, "USD", "PreOrder"), offer(300, "CNY", "PreOrder")),
        "price: 45 USD; 300 CNY / availability: pre order"
    );
    assert_eq!(offered(r#"{"lowPrice": 5, "highPrice": 9, "priceCurrency": "GBP"}"#), "price: 5 to 9 GBP");
    assert_eq!(offered(r#"{"lowPrice": 5, "priceCurrency": "GBP"}"#), "price: from 5 GBP");
    let reduced = r#"{"priceCurrency": "GBP", "priceSpecification": [{"price": 80, "priceType": "ListPrice"}, {"price": 60}]}"#;
    assert_eq!(offered(reduced), "price: 60 GBP");
}

#[test]
fn facts_are_about_the_subject_alone() {
    let product =
        |name, price| format!(r#"{{"@type": "Product", "name": "{name}", "offers": {{"price": {price}}}}}"#);
    let (kettle, lid, mug) =
        (product("Copper kettle", 40), product("Copper kettle lid", 6), product("Tin mug", 3));
    assert_eq!(facts(&linked(&format!("[{lid}, {kettle}, {mug}]"))), "price: 40");
    assert_eq!(facts(&linked(&mug)), "");
    assert_eq!(facts(&linked(&format!(r#"{{"@type": "ItemList", "itemListElement": [{kettle}]}}"#))), "");
    let reviewed = format!(
        r#"{{"@type": "Product", "name": "Copper kettle", "isRelatedTo": {lid},
        "review": {{"author": "Ann", "datePublished": "2020-01-02", "reviewRating": {{"ratingValue": 1}}}},
        "aggregateRating": {{"ratingValue": "4.666", "reviewCount": 12}}}}"#
    );
    assert_eq!(facts(&linked(&reviewed)), "rating: 4.67 of 5 (12 reviews)");
    assert_eq!(page(&format!("<h1>Copper kettle</h1>{}", linked(&reviewed))).unwrap().published, None);
}

#[test]
fn a_graph_is_followed_and_broken_json_is_read() {
    let graph = r##"/*<![CDATA[*/ {"@graph": [
        {"@type": "Person", "@id": "#li", "name": "\u674e\u660e"}, // the author
        {"@type": ["NewsArticle"], "headline": "The "best" kettle
        of all", 'author': [{"@id": "#li"}, "By O&#039;Neil",], datePublished: "2025-03-01", "dateModified": "2025-04-02T10:00Z"},
    ]}} /*]]>*/"##;
    assert_eq!(facts(&linked(graph)), "author: 李明, O'Neil / updated: 2025-04-02");
    assert_eq!(facts(&linked(&graph.replace("04-02", "03-01"))), "author: 李明, O'Neil");
}

#[test]
fn microdata_keeps_each_value_with_its_item() {
    let markup = "<div itemscope itemtype=https://schema.org/Product><b itemprop=name>Copper kettle</b>\
        <div itemscope itemtype=https://schema.org/Product><i itemprop=name>Tin mug</i>\
          <p itemprop=offers itemscope itemtype=https://schema.org/Offer><meta itemprop=price content=3></div>\
        <div itemprop=review itemscope itemtype=https://schema.org/Review><meta itemprop=author content=Ann></div>\
        <p itemprop=offers itemscope itemtype=https://schema.org/Offer><span itemprop=price>4 <b>990</b></span>\
          <meta itemprop=priceCurrency content=RUB><link itemprop=availability href=https://schema.org/InStock></p>\
        <a itemprop=brand href=/hob>Hob</a></div>";
    assert_eq!(facts(markup), "price: 4990 RUB / availability: in stock / brand: Hob");
}

#[test]
fn meta_tags() {
    let shop = "<meta property=og:type content=product><meta name=author content='Web studio'>\
        <meta property=product:price:amount content=50><meta property=product:sale_price:amount content=40>\
        <meta property=og:price:currency content=usd><meta property=og:availability content=oos>";
    assert_eq!(facts(shop), "price: 40 USD / availability: out of stock");
    let authors: String =
        ('A'..='G').map(|it| format!("<meta name=citation_author content='{it}, X.'>")).collect();
    assert_eq!(
        facts(&format!(
            "{authors}<meta name=DC.Identifier content=doi:10.1000/k1><meta name=citation_journal_title content=Steam>"
        )),
        "author: A, X.; B, X.; C, X.; D, X.; E, X. and 2 more / journal: Steam / doi: 10.1000/k1"
    );
    assert_eq!(facts("<meta property=article:author content=https://example.com/ann>"), "");
}

#[test]
fn events_recipes_and_jobs() {
    let of = |kind, fields| {
        facts(&linked(&format!(r#"{{"@type": "{kind}", "name": "Copper kettle", {fields}}}"#)))
    };
    let event = r#""startDate": "2026-05-01T19:30:00+03:00", "eventStatus": "EventCancelled",
        "location": {"name": "Old mill", "address": {"addressLocality": "Тверь"}}"#;
    assert_eq!(
        of("MusicEvent", event),
        "starts: 2026-05-01 19:30 UTC+03:00 / status: cancelled / place: Old mill, Тверь"
    );
    assert_eq!(
        of("Recipe", r#""totalTime": "PT90M", "recipeYield": [4, "4 cups"]"#),
        "time: 1 h 30 min / yield: 4 cups"
    );
    let job = r#""hiringOrganization": {"name": "Hob"},
        "baseSalary": {"currency": "EUR", "value": {"minValue": 40000, "maxValue": 50000, "unitText": "YEAR"}}"#;
    assert_eq!(of("JobPosting", job), "employer: Hob / salary: 40000 to 50000 EUR per year");
}

#[test]
fn a_fact_is_one_short_line() {
    let brand = facts(&linked(&format!(r#"{{"@type": "Product", "brand": "{}"}}"#, "a\\n# b".repeat(9000))));
    assert!(brand.starts_with("brand: a # b") && brand.chars().count() == 207 && !brand.contains('\n'));
}
