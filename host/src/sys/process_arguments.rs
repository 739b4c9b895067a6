//! Reads a process's arguments in the form in which macOS gives them (`KERN_PROCARGS2`).

/// The bytes hold the number of arguments, the program's path and some zeros, and then the arguments and the
/// environment. Each of those ends with a zero.
pub(super) fn parse(bytes: &[u8]) -> Option<Vec<String>> {
    let (count, strings) = bytes.split_first_chunk()?;
    let after_path = strings.split(|byte| *byte == 0).skip(1);
    let arguments = after_path.skip_while(|string| string.is_empty());
    let arguments = arguments.take(i32::from_ne_bytes(*count).try_into().ok()?);
    Some(arguments.map(|argument| String::from_utf8_lossy(argument).into_owned()).collect())
}

#[cfg(test)]
mod tests {
    use super::parse;

    fn bytes(count: i32, strings: &str) -> Vec<u8> {
        [&count.to_ne_bytes(), strings.as_bytes()].concat()
    }

    #[test]
    fn arguments_stay_whole_and_the_environment_is_left_out() {
        let given =
            bytes(3, "/opt/my tools/codex\0\0\0\0codex\0\0review 이 코드\0HOME=/Users/a\0\0");
        assert_eq!(parse(&given).unwrap(), ["codex", "", "review 이 코드"]);
    }

    #[test]
    fn bytes_that_are_cut_short_or_wrong_give_no_more_than_they_hold() {
        assert_eq!(parse(&bytes(9, "/bin/a\0a\0b")).unwrap(), ["a", "b"]);
        assert_eq!(parse(&bytes(-1, "/bin/a\0a\0")), None);
        assert_eq!(parse(&[1, 0]), None);
    }
}
