//! Attributes and both constraint forms, against YARN's cases and Spark's recorded answers.

use std::cell::RefCell;

use fairlot::ErrorKind::{Invalid, Limit};
use fairlot::constraints::{AttributeMatch, Constraint, Namespace, Target};
use fairlot::{Attributes, limits};
use serde_json::Value;

fn constraint(text: &str) -> Constraint {
    text.parse().unwrap_or_else(|error| panic!("{text}: {error}"))
}

fn holds_on(text: &str, attributes: &str) -> bool {
    constraint(text).holds(&attributes.parse().unwrap(), |_, _| 0)
}

fn matches(text: &str, attributes: &str) -> fairlot::Result<bool> {
    Ok(text.parse::<AttributeMatch>()?.matches(&attributes.parse()?))
}

fn spark_cases(op: &str) -> Vec<Value> {
    let lines = include_str!("data/conformance/spark/cases.jsonl").lines();
    lines.map(|line| serde_json::from_str::<Value>(line).unwrap()).filter(|case| case["op"] == op).collect()
}

#[test]
fn yarn_forms_parse_and_print() {
    for (text, printed) in [
        ("NOTIN, NODE, foo", "notin,node,foo"),
        ("notin, node, foo", "notin,node,foo"),
        ("IN, NODE, foo", "in,node,foo"),
        ("NOTIN, NODE, foo, bar, exp", "notin,node,foo,bar,exp"),
        ("cardinality, NODE, foo, 0, 1", "cardinality,node,foo,0,1"),
        ("cardinality,RACK,foo,bar,moo,0,1", "cardinality,rack,foo,bar,moo,0,1"),
        ("cardinality,node,foo,bar,0,100", "cardinality,node,foo,bar,0,100"),
        ("Cardinality,Rack,Foo,0,0", "notin,rack,Foo"),
        (
            "and(notin,node,bar:or(in,node,foo:in,node,moo))",
            "and(notin,node,bar:or(in,node,foo:in,node,moo))",
        ),
        ("rm.yarn.io/foo=true", "foo=true"),
        ("rm.yarn.io/foo!=abc", "foo!=abc"),
        ("nm.yarn.io/foo=true", "nm.yarn.io/foo=true"),
        ("java=1.7,1.8", "java=1.7,1.8"),
        ("country=us,in,uk,de", "country=us,in,uk,de"),
        ("notin,node,not-self/bar,all/moo", "notin,node,not-self/bar,all/moo"),
        ("notin,node,self/moo,/foo", "notin,node,moo,foo"),
        ("in,node,app-id/web/a,app-tag/prod/b", "in,node,app-id/web/a,app-tag/prod/b"),
        (" or ( a = b : in,,node,c, ) ", "or(a=b:in,node,c)"),
    ] {
        assert_eq!(constraint(text).to_string(), printed);
        assert_eq!(constraint(text), constraint(printed));
    }
    for text in [
        "OP(NOTIN,NODE,foo:NOTIN,NODE,bar)",
        "OP(NOTIN,NODE,foo:cardinality,NODE,foo,0,1)",
        "OP(NOTIN,NODE,foo:OP(NOTIN,NODE,foo:cardinality,NODE,foo,0,1))",
    ] {
        for text in [text.replace("OP", "AND"), text.replace("OP", "OR")] {
            assert_eq!(constraint(&text).to_string(), text.to_lowercase());
            assert_eq!(constraint(&text), constraint(&text.to_lowercase()));
        }
    }
}

#[test]
fn malformed_text_is_refused_with_its_column() {
    for (text, column, cause) in [
        ("XYZ, NODE, foo", 1, "\"XYZ\""),
        ("cardinality,NOWHERE,foo,bar,moo,0,1", 13, "\"NOWHERE\""),
        ("cardinality,NODE,0,1", 18, "TAG,MIN,MAX"),
        ("cardinality,node,a,2,1", 20, "above the maximum"),
        ("cardinality,node,a,-1,1", 20, "a count"),
        ("cardinality,node,a,0,4294967296", 22, "a count"),
        ("foo(3", 1, "`and` or `or`"),
        ("foo(-1)", 1, "`and` or `or`"),
        ("foo(3),", 1, "`and` or `or`"),
        ("foo),bar", 1, "\"foo\""),
        ("foobar", 1, "\"foobar\""),
        ("),java=1.7,1.8", 1, "a constraint"),
        ("notin,node,bar/moo", 12, "namespace \"bar\""),
        ("in,node,app-id/tag", 9, "namespace \"app-id\""),
        ("in,node,app-id//tag", 9, "empty"),
        ("in,node,app-tag/a/b/tag", 9, "'/'"),
        ("in,node,all/", 9, "empty"),
        ("rm.yarn.io/foo=true:xyz(1),notin,node,xyz", 20, "the end"),
        ("rm.yarn.io/foo=true,rm.yarn.io/bar=true", 21, "'='"),
        ("rm.yarn.io/=true", 1, "empty"),
        ("", 1, "a constraint"),
        ("in", 3, "a scope"),
        ("in,node", 8, "a tag"),
        ("and()", 5, "a constraint"),
        ("and(a=b:)", 9, "a constraint"),
        ("and(a=b", 8, "`:` or `)`"),
        ("And(a=b)", 1, "`and` or `or`"),
        ("andx(in,node,a)junk", 1, "\"andx\""),
        ("and(in,node,東)junk", 15, "\"junk\""),
        ("a==b", 3, "'='"),
        ("a=b=c", 3, "'='"),
        ("a=", 3, "a value"),
        ("=b", 1, "empty"),
        ("foo=3,notin,node,foo", 7, "and(A:B)"),
    ] {
        let error = text.parse::<Constraint>().expect_err(text);
        assert_eq!(error.kind(), Invalid, "{text}");
        let message = error.message();
        assert!(
            message.starts_with(&format!("column {column}: ")) && message.contains(cause),
            "{text}: {error}"
        );
    }
}

#[test]
fn each_target_is_counted_alone() {
    let count = |scope: &str, target: &Target| match (scope, &*target.tag) {
        ("node", "a") => 2,
        ("node", "b") => 1,
        ("rack", "c") => 1 << 32,
        _ => 0,
    };
    for (text, expected) in [
        ("in,node,a,b", true),
        ("in,node,a,c", false),
        ("notin,node,b,c", false),
        ("notin,node,c", true),
        ("cardinality,node,a,b,0,2", true),
        ("cardinality,node,a,b,0,1", false),
        ("cardinality,node,a,b,2,2147483647", false),
        ("in,rack,c", true),
        ("notin,rack,c", false),
        ("or(in,node,c:in,node,a)", true),
        ("or(in,node,c:notin,node,a)", false),
        ("and(in,node,a:in,node,c)", false),
        ("and(in,node,a:or(in,node,c:in,node,b))", true),
    ] {
        assert_eq!(constraint(text).holds(&Attributes::default(), count), expected, "{text}");
    }
}

#[test]
fn namespaces_reach_the_counter() {
    use Namespace::{All, Framework, Others, Own, Tagged};
    let seen = RefCell::new(Vec::new());
    let every = constraint("notin,node,t,self/t,not-self/t,all/t,app-id/web/t,app-tag/prod/t");
    assert!(every.holds(&Attributes::default(), |_, target| {
        seen.borrow_mut().push(target.clone());
        0
    }));
    let namespaces = [Own, Own, Others, All, Framework("web".into()), Tagged("prod".into())];
    assert_eq!(seen.take(), namespaces.map(|namespace| Target { namespace, tag: "t".into() }));
}

#[test]
fn attribute_tests_honour_every_value_and_the_default_prefix() {
    for (name, values, attributes, equal) in [
        ("java", "1.8,1.9", "java:1.8", true),
        ("java", "1.7,1.8", "java:1.8", true),
        ("java", "1.80", "java:1.8", false),
        ("java", "1.8", "", false),
        ("foo", "true", "rm.yarn.io/foo:true", true),
        ("rm.yarn.io/foo", "true", "foo:true", true),
        ("rm.yarn.io/foo", "true", "rm.yarn.io/foo:true", true),
        ("nm.yarn.io/foo", "true", "nm.yarn.io/foo:true", true),
        ("nm.yarn.io/foo", "true", "foo:true", false),
        ("foo", "true", "nm.yarn.io/foo:true", false),
    ] {
        assert_eq!(holds_on(&format!("{name}={values}"), attributes), equal, "{name} on {attributes}");
        assert_eq!(holds_on(&format!("{name}!={values}"), attributes), !equal, "{name} on {attributes}");
    }
}

#[test]
fn other_scopes_must_be_declared() {
    let text = "and(in,rack,a:or(a=b:notin,Zone,a))";
    assert!(text.parse::<Constraint>().is_err());
    assert!(Constraint::parse(text, &["zone"]).is_err());
    let zoned = Constraint::parse(text, &["Zone"]).unwrap();
    assert_eq!(zoned.to_string(), text);
    assert_eq!(zoned.check_scopes(&["row", "Zone"]), Ok(()));
    assert!(zoned.check_scopes(&["row"]).unwrap_err().message().contains("\"Zone\""));
}

#[test]
fn attributes_are_typed_and_kept_as_written() {
    let text = "cold:-2.50;disks:{ssd, hdd};url:http://a;vlan:[30-40, 10-20];z:1.2.3";
    let attributes: Attributes = text.parse().unwrap();
    assert_eq!((attributes.get("cold"), attributes.to_string().as_str()), (Some("-2.50"), text));
    for yes in ["cold:-2.5", "cold:-3", "disks:hdd,ssd", "vlan:10", "vlan:25,40", "z:1.2.3"] {
        assert_eq!(matches(yes, text), Ok(true), "{yes}");
    }
    for no in ["cold:-2.499", "cold:-+3", "disks:hdd,tape", "vlan:9,21,29,41", "z:1"] {
        assert_eq!(matches(no, text), Ok(false), "{no}");
    }
    for malformed in ["a:[1-2", "a:[2-1]", "a:[x]", "a:{x", "a", ":x", "a:1;a:1"] {
        assert_eq!(malformed.parse::<Attributes>().unwrap_err().kind(), Invalid, "{malformed}");
    }
    assert!(AttributeMatch::default().is_empty() && AttributeMatch::default().matches(&attributes));
    assert!(!"a:".parse::<AttributeMatch>().unwrap().is_empty());
}

#[test]
fn spark_parsing() {
    let differences = [
        // Empty parts and values are skipped.
        (69, Some("")),
        (73, Some("os:centos7")),
        (74, Some("os:centos7")),
        (75, Some("a:1;b:2")),
        (430, Some("gen:centos7;os:r1;rack:3")),
        (83, Some("a:1")),
        (84, Some("a:1,2")),
        // Spaces around names and values are ignored.
        (79, Some("a:1")),
        (80, Some("a:1,2")),
        (416, Some("os:3")),
        (431, Some("a.b/c-d_e:us-east-1a,x_y")),
        (439, Some("a.b/c-d_e:centos7,r1")),
        // No agent can have an attribute with an empty name.
        (86, None),
        (87, None),
    ];
    let cases = spark_cases("parseConstraintString");
    assert_eq!(cases.len(), 59);
    let mut found = Vec::new();
    for case in &cases {
        let spark = case["expect"].as_object().map(|names| {
            let part = |(name, values): (&String, &Value)| {
                let values = values.as_array().unwrap().iter().map(|value| value.as_str().unwrap());
                format!("{name}:{}", Vec::from_iter(values).join(","))
            };
            Vec::from_iter(names.iter().map(part)).join(";")
        });
        let ours =
            case["constraints"].as_str().unwrap().parse::<AttributeMatch>().ok().map(|it| it.to_string());
        if ours != spark {
            found.push((case["id"].as_u64().unwrap(), ours));
        }
    }
    let mut differences = differences.map(|(id, printed)| (id, printed.map(String::from)));
    differences.sort();
    assert_eq!(found, differences);
}

#[test]
fn spark_matching() {
    let mut differences = [
        // Spaces around names and values are ignored.
        (105, Some(true)),
        (106, Some(true)),
        // Java's `3d` is not a number.
        (115, Some(false)),
        // A non-number against a scalar is no match, where Spark throws.
        (117, Some(false)),
        (118, Some(true)),
        (523, Some(false)),
        // Ranges match.
        (123, Some(true)),
        (124, Some(true)),
        (125, Some(true)),
        (521, Some(true)),
        (538, Some(true)),
        // An agent cannot give one attribute twice.
        (135, None),
        (136, None),
    ];
    differences.sort();
    let cases = spark_cases("matchesAttributeRequirements");
    assert_eq!(cases.len(), 107);
    let found = cases.iter().filter_map(|case| {
        let ours = matches(case["constraints"].as_str().unwrap(), case["attributes"].as_str().unwrap()).ok();
        (ours != case["expect"].as_bool()).then(|| (case["id"].as_u64().unwrap(), ours))
    });
    assert_eq!(Vec::from_iter(found), differences);
}

#[test]
fn limits_are_exact() {
    let refusal = |text: &str| text.parse::<Constraint>().err().map(|error| error.kind());
    let nested = |depth| format!("{}a=b{}", "or(".repeat(depth), ")".repeat(depth));
    assert!(holds_on(&nested(limits::CONSTRAINT_DEPTH), "a:b"));
    assert_eq!(refusal(&nested(limits::CONSTRAINT_DEPTH + 1)), Some(Limit));
    assert_eq!(refusal(&nested(200_000)), Some(Limit));

    let name = "n".repeat(limits::NAME_BYTES);
    for form in ["in,node,#", "in,node,app-id/#/a", "in,node,app-tag/#/a", "#=a"] {
        assert_eq!(refusal(&form.replace('#', &name)), None, "{form}");
        assert_eq!(refusal(&form.replace('#', &format!("{name}n"))), Some(Limit), "{form}");
    }
    assert_eq!(matches(&format!("{name}:"), &format!("{name}:a")), Ok(true));
    assert_eq!(matches(&format!("{name}n:"), "").unwrap_err().kind(), Limit);

    let widest = format!("or({}a=bb)", "a=b:".repeat(limits::TEXT_BYTES / 4 - 2));
    assert_eq!(widest.len(), limits::TEXT_BYTES);
    assert!(holds_on(&widest, "a:bb"));
    assert_eq!(refusal(&format!("{widest} ")), Some(Limit));
    let spaces = " ".repeat(limits::TEXT_BYTES);
    assert_eq!(matches(&spaces, &spaces), Ok(true));
    assert_eq!(matches(&format!("{spaces} "), "").unwrap_err().kind(), Limit);
}

fn random_constraint(rng: &mut fastrand::Rng, depth: u32) -> String {
    let scope = rng.choice(["node", "RACK"]).unwrap();
    let target =
        rng.choice(["a", "7", "self/in", "all/東", "not-self/a,b", "app-id/x/a", "app-tag/y/a"]).unwrap();
    match rng.u32(..if depth == 0 { 4 } else { 6 }) {
        0 => format!("in,{scope},{target}"),
        1 => format!("notin, {scope}, {target}"),
        2 => format!("cardinality,{scope},{target},{},{}", rng.u32(..2), rng.u32(1..4)),
        3 => rng.choice(["a=1", "rm.yarn.io/a!=1,2", "p/a = x y", "in=node"]).unwrap().into(),
        form => {
            let children = Vec::from_iter((0..rng.u32(1..4)).map(|_| random_constraint(rng, depth - 1)));
            format!("{}({})", if form == 4 { "and" } else { "OR" }, children.join(":"))
        }
    }
}

/// Whether `text` parses. If it does, it must print as text that gives the same value.
fn round_trips<T>(text: &str) -> bool
where
    T: std::str::FromStr<Err = fairlot::Error> + std::fmt::Display + std::fmt::Debug + PartialEq,
{
    text.parse::<T>().map(|value| assert_eq!(value.to_string().parse(), Ok(value), "{text:?}")).is_ok()
}

#[test]
fn garbage_is_refused_or_round_trips() {
    let marks = Vec::from_iter(",:;()=!/ \u{a0}\n\0[]{}-+.e09é".chars());
    let mut rng = fastrand::Rng::with_seed(1);
    let mut accepted = [0; 3];
    for _ in 0..20_000 {
        let valid = random_constraint(&mut rng, 2);
        assert!(round_trips::<Constraint>(&valid), "{valid}");
        let [yarn, spark] = [&valid, "a:[1-5,9];b:{x,y};c:-1.5e2;d:x"].map(|text| {
            let mut text = Vec::from_iter(text.chars());
            for _ in 0..rng.u32(1..4) {
                let at = rng.usize(..text.len());
                text.splice(at..at + rng.usize(..2), rng.choice(&marks).copied().filter(|_| rng.u8(..4) > 0));
            }
            String::from_iter(text)
        });
        accepted[0] += u32::from(round_trips::<Constraint>(&yarn));
        accepted[1] += u32::from(round_trips::<AttributeMatch>(&spark));
        accepted[2] += u32::from(round_trips::<Attributes>(&spark));
    }
    assert!(accepted.iter().all(|count| (1_000..19_000).contains(count)), "{accepted:?}");
}
