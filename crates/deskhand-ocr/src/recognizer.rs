//! Runs the recognition model, on all cores.

use crate::decode::decode;
use crate::input::{HEIGHT, Placement};
use crate::models::{ModelFiles, listed_characters};
use crate::reading::{Reading, SURE};
use crate::sample::Sample;
use parking_lot::Mutex;
use rten::{Model, RunOptions, ThreadPool, Value};
use std::error::Error;
use std::sync::Arc;

pub type Failure = Box<dyn Error + Send + Sync>;

/// Each thread needs about 15 MB.
const MAX_THREADS: usize = 8;

/// Wider batches fall out of the processor's cache, and are slower.
const BATCH_COLUMNS: usize = 256;

pub struct Recognizer {
    model: Model,
    alphabet: Vec<char>,
    /// One for each core. Whole batches side by side scale better than one batch that is spread over the cores.
    single_threads: Vec<Arc<ThreadPool>>,
    all_threads: Arc<ThreadPool>,
}

impl Recognizer {
    pub fn load(files: &ModelFiles) -> Result<Self, Failure> {
        let model = Model::load_file(&files.weights)?;
        let alphabet = match &files.settings {
            Some(settings) => listed_characters(&std::fs::read_to_string(settings)?),
            None => {
                model.metadata().get("character").and_then(|all| all.lines().map(|line| line.chars().next()).collect())
            }
        };
        let mut alphabet: Vec<char> = alphabet.ok_or("it has no list of characters")?;
        // The last class is a space, which the list leaves out.
        if alphabet.last() != Some(&' ') {
            alphabet.push(' ');
        }
        let cores = std::thread::available_parallelism().map_or(1, usize::from).min(MAX_THREADS);
        let pool = |threads| Arc::new(ThreadPool::with_num_threads(threads));
        Ok(Self { model, alphabet, single_threads: (0..cores).map(|_| pool(1)).collect(), all_threads: pool(cores) })
    }

    /// The model has learnt from words. So a character that stands alone, and leaves it unsure, is read again as one.
    pub fn read(&self, samples: &[Sample]) -> Result<Vec<Reading>, Failure> {
        let mut readings = self.read_once(samples)?;
        let is_lone = |(sample, reading): &(&Sample, &mut Reading)| {
            sample.width * 4 <= sample.height * 3 && matches!(&reading.letters[..], [only] if only.confidence < SURE)
        };
        let (words, lone): (Vec<_>, Vec<_>) =
            samples.iter().zip(&mut readings).filter(is_lone).map(|(sample, own)| (sample.repeated(3), own)).unzip();
        lone.into_iter().zip(self.read_once(&words)?).for_each(|(reading, word)| reading.reconsider(&word));
        Ok(readings)
    }

    fn read_once(&self, samples: &[Sample]) -> Result<Vec<Reading>, Failure> {
        if samples.is_empty() {
            return Ok(Vec::new());
        }
        let mut placed: Vec<_> = samples.iter().map(Placement::of).enumerate().collect();
        placed.sort_by_key(|(_, placement)| std::cmp::Reverse(placement.width));
        let same_width = placed.chunk_by(|one, next| one.1.width == next.1.width);
        let batches: Vec<_> = same_width.flat_map(|all| all.chunks((BATCH_COLUMNS / all[0].1.width).max(1))).collect();
        let pools = if batches.len() == 1 { std::slice::from_ref(&self.all_threads) } else { &self.single_threads };
        let (queue, readings) = (Mutex::new(batches.iter()), Mutex::new(vec![Reading::default(); samples.len()]));
        let work = |pool: &Arc<ThreadPool>| {
            std::iter::from_fn(|| queue.lock().next()).try_for_each(|batch| {
                let read = self.read_batch(batch, samples, pool)?;
                batch.iter().zip(read).for_each(|((index, _), reading)| readings.lock()[*index] = reading);
                Ok::<_, Failure>(())
            })
        };
        std::thread::scope(|scope| {
            let threads: Vec<_> = pools.iter().map(|pool| scope.spawn(|| work(pool))).collect();
            threads.into_iter().try_for_each(|thread| thread.join().unwrap_or_else(|_| Err("it panicked".into())))
        })?;
        Ok(readings.into_inner())
    }

    fn read_batch(
        &self,
        batch: &[(usize, Placement)],
        samples: &[Sample],
        pool: &Arc<ThreadPool>,
    ) -> Result<Vec<Reading>, Failure> {
        let mut input = Vec::new();
        batch.iter().for_each(|(index, placement)| placement.draw(&samples[*index], &mut input));
        let input = Value::from_shape([batch.len(), 3, HEIGHT, batch[0].1.width], input)?;
        let options = RunOptions::default().with_thread_pool(Some(pool.clone()));
        let ([_, steps, classes], scores) =
            self.model.run_one(input.into(), Some(options))?.into_shape_vec::<f32, 3>()?;
        if classes != self.alphabet.len() + 1 || steps == 0 {
            return Err(
                format!("it tells {classes} classes apart, and lists {} characters", self.alphabet.len()).into()
            );
        }
        let each = batch.iter().zip(scores.chunks(steps * classes));
        Ok(each
            .map(|((index, placement), scores)| {
                Reading::of(decode(scores, &self.alphabet, placement), &samples[*index])
            })
            .collect())
    }
}
