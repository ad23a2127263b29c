#[test]
fn formats() {
    assert_eq!(itoa::Buffer::new().format(42), "42");
}
