//! The plain text of a piece of HTML.

/// Drops tags, ends a line after each block, puts a tab between cells, and decodes entities.
pub fn to_plain_text(html: &str) -> String {
    let mut parts = html.split('<');
    let mut text = parts.next().unwrap_or_default().to_owned();
    let mut follows_cell = false;
    for part in parts {
        let is_tag = part.starts_with(|first: char| first.is_ascii_alphabetic() || "/!?".contains(first));
        let Some((tag, after)) = part.split_once('>').filter(|_| is_tag) else {
            text.extend(["<", part]);
            continue;
        };
        match tag.split([' ', '\n']).next().unwrap_or_default().to_lowercase().as_str() {
            "script" | "style" | "title" => continue,
            "br" | "br/" | "/p" | "/div" | "/li" | "/tr" | "/h1" | "/h2" | "/h3" | "/h4" | "/h5" | "/h6" => {
                text.push('\n')
            }
            "tr" => follows_cell = false,
            "td" | "th" => text.extend(std::mem::replace(&mut follows_cell, true).then_some('\t')),
            _ => {}
        }
        text.push_str(after);
    }
    // In HTML `&nbsp;` mostly stands for an ordinary space that must not collapse.
    html_escape::decode_html_entities(&text.trim().replace("&nbsp;", " ")).into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn named_and_numeric_entities_are_decoded() {
        assert_eq!(to_plain_text("<b>caf&eacute;</b>&nbsp;&#233;&#xE9; &lt;&quot;&#39;&gt;"), "café éé <\"'>");
    }

    #[test]
    fn an_entity_is_decoded_only_once() {
        assert_eq!(to_plain_text("&amp;eacute; &amp;nbsp; R&D"), "&eacute; &nbsp; R&D");
    }

    #[test]
    fn cells_stay_apart_and_a_less_than_sign_is_text() {
        assert_eq!(to_plain_text("<tr><th>1</th><td></td><td>2</td></tr><tr><td>3</td></tr>"), "1\t\t2\n3");
        assert_eq!(to_plain_text("<h4>a < b > c</h4>x <3"), "a < b > c\nx <3");
    }

    #[test]
    fn blocks_end_lines_and_scripts_are_dropped() {
        assert_eq!(to_plain_text("<p>one</p><script>go()</script>two<br>three"), "one\ntwo\nthree");
    }
}
