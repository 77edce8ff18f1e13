//! The posts of a thread, and which of them each block lies in.

use crate::extract::html::primitives::{Extent, at};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Sort {
    /// Shared by posts that are set alike.
    Repeated(usize),
    #[default]
    Single,
    /// A copy of the solution inside the question.
    QuotedSolution,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Post {
    pub blocks: Extent,
    /// Empty where no element holds the words alone.
    pub body: Extent,
    /// The post that this one lies in.
    pub parent: Option<usize>,
    pub sort: Sort,
}

pub struct Posts {
    /// In order.
    pub all: Vec<Post>,
    /// Whether the markup calls them posts, comments or the like.
    pub are_marked: bool,
    /// For each block, the innermost post around it.
    owners: Vec<Option<u32>>,
}

impl Posts {
    pub fn nested(mut all: Vec<Post>, are_marked: bool, blocks: usize) -> Self {
        all.sort_by_key(|post| (post.blocks.start, u32::MAX - post.blocks.end));
        all.dedup_by_key(|post| post.blocks);
        let mut posts = Self { all, are_marked, owners: Vec::with_capacity(blocks) };
        let (mut open, mut next) = (None, 0);
        for block in 0..blocks {
            while let Some(post) = open.map(|it| posts.get(it)).filter(|post| !post.blocks.contains(block)) {
                open = post.parent;
            }
            while let Some(post) = posts.all.get_mut(next).filter(|post| post.blocks.start as usize <= block)
            {
                (post.parent, open, next) = (open, Some(next), next + 1);
            }
            posts.owners.push(open.map(|post| post as u32));
        }
        posts
    }

    pub fn get(&self, post: usize) -> Post {
        at(&self.all, post)
    }

    pub fn owner(&self, block: usize) -> Option<usize> {
        at(&self.owners, block).map(|post| post as usize)
    }
}
