//! Work that is recorded once and replayed.

pub(crate) mod holds;
pub(crate) mod notes;

use crate::stream::handle_of;
use crate::{Error, Handle, Place, Placement, Result, Stream, Tensor, api, sys};
use holds::Hold;
use notes::{Key, Need, Notes};
use std::collections::BTreeMap;
use std::fmt;

/// Recorded work, which costs far less to replay than to queue again. Replays give the same bits as
/// the calls would, so each draws new numbers. Dropping it does not wait for them.
///
/// ```
/// use davit::{Current, Graph, Tensor};
///
/// let mut x = Tensor::full(Current, [4], 1_i32)?;
/// let (mut graph, mut doubled) = Graph::record(Current, || (&x + &x).eval())?;
/// x.fill(21)?;
/// graph.launch([&mut x, &mut doubled])?;
/// assert_eq!(doubled.to_vec()?, [42; 4]);
/// # Ok::<(), davit::Error>(())
/// ```
pub struct Graph {
    handle: Handle,
    stream: Option<Stream>,
    needs: BTreeMap<Key, Need>,
    hold: Hold,
}

impl Graph {
    /// Records the work that `body` queues on this thread, and runs none of it. It gives the graph
    /// and what `body` returned. An error or a panic in `body` discards the recording.
    ///
    /// A tensor that is made in `body` holds zeros until a replay writes it, and other threads
    /// cannot use it before this returns. A call that a replay could not repeat, such as a read, a
    /// wait or a scalar draw, fails with [`Code::Capturing`](crate::Code::Capturing).
    pub fn record<R>(place: impl Place, body: impl FnOnce() -> Result<R>) -> Result<(Self, R)> {
        let at = place.placement();
        // Declared first, so that a discarded recording has ended when it is dropped.
        let notes;
        let handle = Handle::new(api()?.graph_begin(at.handle)?);
        notes = Notes::begin();
        let made = body()?;
        api()?.graph_end(handle.raw())?;
        Ok((
            Self { handle, stream: at.stream.cloned(), needs: notes.needs(), hold: Hold::first() },
            made,
        ))
    }

    /// Queues one replay, as one call that reads and writes the graph's tensors. It waits only if
    /// there is an index or a parameter to check, or a copy that would have blocked.
    ///
    /// Nothing else may touch those tensors meanwhile, so `owners` lends each that the recording
    /// used, in any order, and each graph that it launched. A missing one is an error. Generators,
    /// and tensors and graphs that have been dropped, are not listed. A graph that uses a view of a
    /// slice, or a tensor that was since given up to another library, cannot be launched.
    pub fn launch<const N: usize>(&mut self, owners: [&mut dyn Owner; N]) -> Result<()> {
        let mut lent = Vec::with_capacity(self.needs.len());
        owners.iter().for_each(|owner| owner.list(&mut lent));
        lent.sort_unstable();
        // In the order of the keys, so that no two launches wait for each other.
        let mut turns = Vec::new();
        for (_, need) in self.needs.iter().filter(|(key, _)| lent.binary_search(key).is_err()) {
            turns.push(need.holds.take_turn().ok_or_else(|| {
                Error::invalid(format!(
                    "a launch must borrow the owner of all that the graph uses, unless that was \
                     dropped, but lacks {}. A view of a slice, or a tensor that was given up to \
                     another library, has no owner to borrow",
                    need.description
                ))
            })?);
        }
        api()?.graph_launch(self.handle(), handle_of(self.stream.as_ref()))?;
        drop(turns);
        notes::note_launch(self.handle(), &self.hold, &self.needs);
        Ok(())
    }

    /// Queues its later replays on a stream of its context, or with `None` on the default one. At
    /// first they go on the stream of the place that it was recorded in.
    pub fn set_stream(&mut self, stream: Option<&Stream>) {
        self.stream = stream.cloned();
    }

    /// The handle that C uses.
    pub fn handle(&self) -> sys::davit_graph {
        self.handle.raw()
    }
}

impl Place for Graph {
    fn placement(&self) -> Placement<'_> {
        Placement::new(self.handle(), self.stream.as_ref())
    }
}

impl fmt::Debug for Graph {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Graph").field(&self.handle).finish()
    }
}

/// What [`Graph::launch`] borrows: a [`Tensor`], a [`Graph`], or a `Vec` or an array of them.
pub trait Owner: sealed::Lists {}

impl<O: sealed::Lists> Owner for O {}

mod sealed {
    pub trait Lists {
        fn list(&self, keys: &mut Vec<super::Key>);
    }
}

impl<T> sealed::Lists for Tensor<T> {
    fn list(&self, keys: &mut Vec<Key>) {
        keys.push(Key::Storage(self.layout().storage_id));
    }
}

impl sealed::Lists for Graph {
    fn list(&self, keys: &mut Vec<Key>) {
        keys.push(Key::Graph(self.handle()));
    }
}

impl<O: Owner> sealed::Lists for Vec<O> {
    fn list(&self, keys: &mut Vec<Key>) {
        self.iter().for_each(|owner| owner.list(keys));
    }
}

impl<O: Owner, const N: usize> sealed::Lists for [O; N] {
    fn list(&self, keys: &mut Vec<Key>) {
        self.iter().for_each(|owner| owner.list(keys));
    }
}
