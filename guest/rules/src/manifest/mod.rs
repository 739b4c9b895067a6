pub fn added(_: &crate::effects::Touch, _: &dyn crate::Disk) -> Vec<String> {
    Vec::new()
}
