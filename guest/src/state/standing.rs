//! The rules that outlast a session and are this user's alone: the adopted, local and global ones.

use super::{Constraint, Duty, Source, Unknown, is_default};
use crate::text::words_hash;
use intent_review_tree::{FileKind, FileRef, InstructionFile, LeftOut};
use serde::{Deserialize, Serialize};

#[derive(Clone, Default, PartialEq)]
pub struct Standings {
    /// This holds in the project and its worktrees.
    pub project: Standing,
    /// This holds in all projects.
    pub user: Standing,
    /// The project is in a git repository, whose worktrees share its record.
    pub is_shared: bool,
    /// The digest of its root, if it is a linked worktree.
    pub worktree: Option<String>,
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Standing {
    pub adopted: Vec<Adopted>,
    pub files: Vec<AdoptedFile>,
    /// In a project's record, these two are the local layer. In the user's, they are what the
    /// global file said when it last had no error.
    pub constraints: Vec<Constraint>,
    pub duties: Vec<Duty>,
    /// The user has been told that the project's instruction files can be adopted.
    pub was_offered: bool,
    /// The user has run `adopt` in a terminal, and no agent has reviewed the files since.
    pub is_requested: bool,
    /// The digests of the versions of `config.toml` that were trusted in any worktree, oldest first.
    pub trusted: Vec<String>,
    /// When each duty was last done in any worktree, by the digest of its name and prompt.
    pub completed: Vec<(String, u64)>,
    #[serde(flatten)]
    pub unknown: Unknown,
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Adopted {
    /// Its `source_quote` is the sentence in its `source_file`.
    pub constraint: Constraint,
    pub footing: Footing,
    /// Its footing changed in a session that nobody was watching.
    #[serde(skip_serializing_if = "is_default")]
    pub is_untold: bool,
    /// The hash of the file as an agent left it without the sentence, which stays the agent's doing
    /// if it is stashed and comes back.
    #[serde(skip_serializing_if = "is_default")]
    pub held_for: Option<u32>,
    /// The linked worktrees whose own copy of the file has the sentence. It does not lapse in those.
    #[serde(skip_serializing_if = "is_default")]
    pub stands_in: Vec<String>,
    #[serde(flatten)]
    pub unknown: Unknown,
}

/// Whether an adopted sentence is still in its file.
#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Footing {
    #[default]
    Written,
    /// The agent may have taken it out, so it applies until the user removes it.
    Held,
    /// The user took it out. It is kept because another branch may bring the sentence back.
    Lapsed,
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct AdoptedFile {
    /// It has no `blocks`.
    pub file: InstructionFile,
    /// The hashes of the blocks that an agent has reviewed.
    pub seen: Vec<u32>,
    /// The session whose agent has begun a call that changes the file, and has not looked at it since.
    #[serde(skip_serializing_if = "is_default")]
    pub edited_by: Option<String>,
    /// The user never adopted it, but an adopted sentence has moved to it.
    #[serde(skip_serializing_if = "is_default")]
    pub is_only_followed: bool,
    #[serde(flatten)]
    pub unknown: Unknown,
}

/// What a session knows about the standing rules, besides its copies of them.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Following {
    pub stamps: Stamps,
    /// The identities of the adopted constraints that the user has removed or changed in this chat.
    #[serde(skip_serializing_if = "is_default")]
    pub lifted: Vec<String>,
    /// The hashes of the adopted sentences that the harness itself gives the main agent.
    #[serde(skip_serializing_if = "is_default")]
    pub carried: Vec<u32>,
    #[serde(skip_serializing_if = "is_default")]
    pub adoption: Option<Adoption>,
    #[serde(flatten)]
    pub unknown: Unknown,
}

/// While these are as they were, the session's copies are up to date.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Stamps {
    /// This covers everything that the layers are read from.
    pub layers: String,
    /// The files that rules were adopted from, and the host's stamp of them.
    #[serde(skip_serializing_if = "is_default")]
    pub files: Vec<FileRef>,
    #[serde(skip_serializing_if = "is_default")]
    pub of_files: String,
}

/// Instruction files that the agent may quote, from the message that opens a review until the next.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Adoption {
    pub review: u32,
    /// The user asked for it. If not, `files` has only the new blocks of files adopted earlier.
    pub is_asked: bool,
    pub is_submitted: bool,
    pub files: Vec<InstructionFile>,
    pub left_out: Vec<LeftOut>,
}

impl Standings {
    fn both(&self) -> [&Standing; 2] {
        [&self.project, &self.user]
    }

    pub fn files(&self) -> impl Iterator<Item = &AdoptedFile> {
        self.both().into_iter().flat_map(|standing| &standing.files)
    }

    pub fn adopted(&self) -> impl Iterator<Item = &Adopted> {
        self.both().into_iter().flat_map(|standing| &standing.adopted)
    }

    /// The record that keeps what comes from this source.
    pub fn keeping(&mut self, source: Source) -> &mut Standing {
        if source.is_everywhere() { &mut self.user } else { &mut self.project }
    }
}

impl Standing {
    pub fn adopted_in_force(&self, worktree: Option<&String>) -> Vec<Constraint> {
        let in_force = self.adopted.iter().filter(|one| one.is_in_force(worktree));
        in_force.map(|one| one.constraint.clone()).collect()
    }
}

impl Adopted {
    pub fn is_in_force(&self, worktree: Option<&String>) -> bool {
        self.footing != Footing::Lapsed || worktree.is_some_and(|it| self.stands_in.contains(it))
    }

    pub fn is_from(&self, file: &FileRef) -> bool {
        self.constraint.source_file.as_ref() == Some(&file.name)
    }
}

impl Following {
    pub fn has_lifted(&self, constraint: &Constraint) -> bool {
        constraint.is_adopted() && self.lifted.contains(&constraint.identity())
    }

    pub fn is_carried(&self, constraint: &Constraint) -> bool {
        constraint.is_adopted() && self.carried.contains(&words_hash(&constraint.text))
    }

    pub fn open_adoption(&self) -> Option<&Adoption> {
        self.adoption.as_ref().filter(|adoption| !adoption.is_submitted)
    }
}

impl From<FileKind> for Source {
    fn from(kind: FileKind) -> Self {
        match kind {
            FileKind::Project | FileKind::Memory => Self::Adopted,
            FileKind::UserWide => Self::UserWide,
        }
    }
}
