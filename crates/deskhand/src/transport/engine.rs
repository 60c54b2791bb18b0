//! Connects the engine to this platform's backend and to the services.

use super::desktop::DesktopFiles;
use crate::config::ConfigPaths;
use crate::os;
use crate::services::cdp::Cdp;
use crate::services::ffmpeg::Ffmpeg;
use crate::services::jev::Jev;
use crate::services::key_command::Commands;
use crate::services::llm::{Content, Image, ModelChoice};
use crate::services::ocr;
use deskhand_engine::services::{Analyzer, Services};
use deskhand_engine::settings::Settings;
use deskhand_engine::{Engine, InlineImage, Progress, RefNumbers, Reply, Request, Secrets};
use deskhand_model::{Caller, Cancelled, Deadline, Result, SystemClock};
use std::sync::Arc;

/// The config that applies to one call.
pub struct CallConfig {
    settings: Settings,
    paths: ConfigPaths,
}

/// Without `ref_numbers`, the engine gives out no refs.
pub fn build(ref_numbers: Option<RefNumbers>) -> Engine {
    os::return_freed_memory();
    Engine::new(Arc::<os::Native>::default(), Box::<Cdp>::default(), ref_numbers, Arc::new(SystemClock))
}

impl CallConfig {
    /// For a caller whose config is at `paths`. If this process has another config, its policy applies too.
    pub fn read(paths: &ConfigPaths, files: DesktopFiles) -> Result<Self> {
        let DesktopFiles { pause, activity, typed_secrets } = files;
        let outer = ConfigPaths::current();
        let outer_policy = (outer.path != paths.path).then(|| outer.read()).transpose()?.map(|outer| outer.policy);
        let others =
            (outer.secrets_path() != paths.secrets_path()).then(|| outer.secrets()).transpose()?.unwrap_or_default();
        let config = paths.read()?;
        let settings = Settings {
            policies: [config.policy].into_iter().chain(outer_policy).collect(),
            input: config.input,
            verify: config.verify,
            ocr: config.ocr,
            jev: config.jev,
            visualizer: config.visualizer,
            secrets: Secrets { own: paths.secrets()?, others, typed: typed_secrets },
            state: paths.state.clone(),
            pause,
            activity,
        };
        Ok(Self { settings, paths: paths.clone() })
    }

    pub fn call(&self, engine: &Engine, request: &Request, cancelled: Cancelled, progress: &dyn Fn(Progress)) -> Reply {
        engine.call(
            request,
            &self.settings,
            &Services {
                classifier: &Jev { paths: &self.paths },
                analyzer: self,
                video: &Ffmpeg,
                password_manager: &Commands,
                text_reader: &ocr::reader(&request.caller),
                progress,
            },
            cancelled,
        )
    }
}

impl Analyzer for CallConfig {
    fn analyze(&self, text: String, image: InlineImage, caller: &Caller, deadline: &Deadline) -> Result<String> {
        let images = vec![Image { mime_type: image.mime_type.into(), data: image.data }];
        ModelChoice::default().resolve(&self.paths, caller)?.answer(Content { text, images }, deadline)
    }
}
