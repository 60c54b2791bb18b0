use super::FakeDesktop;
use crate::app::FakeApp;
use crate::world::Work;
use deskhand_model::*;
use std::time::Duration;

struct Started(u32);

impl FakeDesktop {
    fn installed_app(&self, name: &str) -> Result<FakeApp> {
        let found = self.installed.lock().iter().find(|app| app.name == name).cloned();
        found
            .ok_or_else(|| Code::AppNotFound.error("No such app is installed.", "Run `deskhand app list --installed`."))
    }
}

/// Any app but one called `terminal` opens documents.
fn program(app: &FakeApp) -> Program {
    Program { opens_documents: app.name != "terminal", ..Program::new(vec![app.name.clone()], true) }
}

impl Host for FakeDesktop {
    fn platform(&self) -> Platform {
        *self.platform.lock()
    }

    fn capabilities(&self, _: &Deadline) -> Vec<Capability> {
        let missing = Code::NotSupported.error("There is no screen to draw on.", "Use a real desktop.");
        vec![
            Capability::checked(Feature::Display, Ok("fake".into())),
            Capability::checked(Feature::SecondPointer, Ok("fake".into())),
            Capability::checked(Feature::Screenshots, Err(missing)),
        ]
    }

    fn toolkit_delay(&self, _: &Window) -> Duration {
        Duration::ZERO
    }

    fn busy_probe(&self, window: &Window) -> Box<dyn Fn() -> bool> {
        let (desktop, pid) = (self.clone(), window.app.pid);
        Box::new(move || desktop.world().processes.get(&pid).is_some_and(|process| process.behaviour.busy))
    }

    fn work_meter(&self, window: &Window) -> Option<WorkMeter> {
        let (desktop, pid) = (self.clone(), window.app.pid);
        match self.world().processes.get(&pid)?.behaviour.work {
            Work::Measured => {
                Some(Box::new(move || Duration::from_millis(*desktop.world().tasks_run.entry(pid).or_default())))
            }
            Work::Missed => Some(Box::new(|| Duration::ZERO)),
            Work::Unknown => None,
        }
    }

    fn find_app(&self, name: &str, _: &Caller) -> Result<Program> {
        Ok(program(&self.installed_app(name)?))
    }

    fn installed_apps(&self, _: &Caller) -> Result<Vec<Program>> {
        Ok(self.installed.lock().iter().map(program).collect())
    }

    fn launch(&self, launch: &Launch, _: &Deadline) -> Result<Box<dyn Launched>> {
        self.world().documents = launch.documents.into();
        let pid = self.start(self.installed_app(launch.name)?);
        self.world().log.push(format!("launch {}", launch.name));
        Ok(Box::new(Started(pid)))
    }

    fn command_of(&self, pid: u32, caller: &Caller) -> Result<(Vec<String>, Caller)> {
        Ok((vec![self.world().processes[&pid].app.name.clone()], caller.clone()))
    }

    fn is_running(&self, pid: u32) -> bool {
        self.world().processes.contains_key(&pid)
    }

    fn exit_of(&self, pid: u32) -> Option<Exit> {
        self.world().exits.get(&pid).cloned()
    }

    fn quit(&self, _: u32) -> Result<bool> {
        Ok(false)
    }

    fn kill(&self, pid: u32) -> Result<()> {
        let mut world = self.world();
        world.log.push("kill".into());
        world.touched.insert(pid);
        world.end_process(pid);
        Ok(())
    }

    fn shut_down(&self) {}
}

impl Guard for Started {
    fn disturbances(&self) -> Vec<Disturbance> {
        Vec::new()
    }
}

impl Launched for Started {
    fn pid(&self) -> u32 {
        self.0
    }

    fn owns(&self, window: &Window) -> bool {
        window.app.pid == self.0
    }

    fn resembles(&self, window: &Window) -> bool {
        self.owns(window)
    }

    fn exit(&self) -> Option<Result<(), String>> {
        None
    }
}
