use super::prelude::*;

/// Show what the system lets deskhand do, and how to grant the rest
#[derive(Args)]
pub struct Status {}

/// Ask for what is not granted; on Linux, switch accessibility on for all apps, which is saved in your settings
#[derive(Args)]
pub struct Request {}

impl Op for Status {
    const SPEC: Spec = Spec::read("permissions status", &["permissions status"]);

    fn run(self, cx: &mut Cx) -> Result<Outcome> {
        let permissions = cx.backend.permissions(&cx.deadline);
        let granted = permissions.iter().all(|permission| permission.available);
        Ok(Outcome::new(
            json!({"granted": granted, "permissions": permissions}),
            super::status::lines(&permissions).trim_start(),
        ))
    }
}

impl Op for Request {
    const SPEC: Spec =
        Spec { offered: Offered::OnlyAsCommand, ..Spec::action("permissions request", &["permissions request"]) };

    fn run(self, cx: &mut Cx) -> Result<Outcome> {
        let lacking =
            |cx: &Cx| cx.backend.permissions(&cx.deadline).into_iter().find(|permission| !permission.available);
        let note = lacking(cx).map(|_| cx.backend.request_permissions(&cx.deadline)).transpose()?;
        cx.sent = note.is_some();
        let mut outcome =
            Outcome::read_back("grant permissions", cx.sent, lacking(cx).map(|lack| lack.detail).as_deref());
        outcome.text.extend(note.iter().map(|note| format!("\n{note}")));
        outcome.data["note"] = note.into();
        Ok(outcome)
    }
}
