//! Shows a [`Disk`] what SQLite writes and syncs in its folder. SQLite's own file layer still does
//! the work, and files in other folders are not touched.
#![allow(unsafe_code, reason = "SQLite's file layer is a table of C functions")]

use std::{
    ffi::{CStr, c_char, c_int, c_void},
    path::Path,
    ptr, slice,
    sync::{Arc, Mutex, OnceLock, Weak},
};

use rusqlite::ffi::{
    SQLITE_FULL, SQLITE_OK, sqlite3_file, sqlite3_io_methods, sqlite3_vfs, sqlite3_vfs_find,
    sqlite3_vfs_register,
};

use super::disk::{Change, Disk, Part};

type Open = unsafe extern "C" fn(
    *mut sqlite3_vfs,
    *const c_char,
    *mut sqlite3_file,
    c_int,
    *mut c_int,
) -> c_int;

static REAL_OPEN: OnceLock<Open> = OnceLock::new();
static DISKS: Mutex<Vec<Weak<Disk>>> = Mutex::new(Vec::new());

/// For as long as the disk lives.
pub fn watch(disk: &Arc<Disk>) {
    let mut disks = DISKS.lock().unwrap();
    if REAL_OPEN.get().is_none() {
        // SAFETY: SQLite always has a default layer, and the copy that replaces it is never freed.
        unsafe {
            let real = *sqlite3_vfs_find(ptr::null());
            REAL_OPEN.get_or_init(|| real.xOpen.unwrap());
            let ours = sqlite3_vfs { zName: c"simulation".as_ptr(), xOpen: Some(open), ..real };
            assert_eq!(sqlite3_vfs_register(Box::leak(Box::new(ours)), 1), SQLITE_OK);
        }
    }
    disks.retain(|disk| disk.strong_count() > 0);
    disks.push(Arc::downgrade(disk));
}

/// A watched file's table of methods. That comes first, so a pointer to it leads to the rest.
#[repr(C)]
struct Watched {
    methods: sqlite3_io_methods,
    real: &'static sqlite3_io_methods,
    disk: Arc<Disk>,
    part: Part,
}

/// # Safety
/// `file` must be one that [`open`] chose to watch, and not closed yet.
unsafe fn watched<'a>(file: *mut sqlite3_file) -> &'a Watched {
    unsafe { &*(*file).pMethods.cast() }
}

fn owner(path: &Path) -> Option<(Arc<Disk>, Part)> {
    let disks = DISKS.lock().unwrap();
    disks.iter().filter_map(Weak::upgrade).find_map(|disk| Some((disk.clone(), disk.part(path)?)))
}

unsafe extern "C" fn open(
    vfs: *mut sqlite3_vfs,
    name: *const c_char,
    file: *mut sqlite3_file,
    flags: c_int,
    granted: *mut c_int,
) -> c_int {
    // SAFETY: the arguments are SQLite's own, and an opened file's methods are a static table.
    unsafe {
        let result = REAL_OPEN.get().unwrap()(vfs, name, file, flags, granted);
        if result == SQLITE_OK
            && !name.is_null()
            && let Some((disk, part)) = owner(Path::new(&*CStr::from_ptr(name).to_string_lossy()))
        {
            let real = &*(*file).pMethods;
            let methods = sqlite3_io_methods {
                xWrite: Some(write),
                xTruncate: Some(truncate),
                xSync: Some(sync),
                xClose: Some(close),
                ..*real
            };
            (*file).pMethods =
                Box::into_raw(Box::new(Watched { methods, real, disk, part })).cast();
        }
        result
    }
}

unsafe extern "C" fn write(
    file: *mut sqlite3_file,
    data: *const c_void,
    length: c_int,
    offset: i64,
) -> c_int {
    // SAFETY: only watched files have this method, and SQLite passes `length` readable bytes.
    unsafe {
        let Watched { real, disk, part, .. } = watched(file);
        let bytes = slice::from_raw_parts(data.cast(), length as usize).to_vec();
        match disk.takes(*part, Change::Write { offset: offset as usize, bytes }) {
            true => real.xWrite.unwrap()(file, data, length, offset),
            false => SQLITE_FULL,
        }
    }
}

unsafe extern "C" fn truncate(file: *mut sqlite3_file, length: i64) -> c_int {
    // SAFETY: only watched files have this method.
    unsafe {
        let Watched { real, disk, part, .. } = watched(file);
        match disk.takes(*part, Change::Truncate(length as usize)) {
            true => real.xTruncate.unwrap()(file, length),
            false => SQLITE_FULL,
        }
    }
}

/// The real file need not be synced: what outlasts a crash is the disk's own copy.
unsafe extern "C" fn sync(file: *mut sqlite3_file, _flags: c_int) -> c_int {
    // SAFETY: only watched files have this method.
    let Watched { disk, part, .. } = unsafe { watched(file) };
    disk.sync(*part);
    SQLITE_OK
}

unsafe extern "C" fn close(file: *mut sqlite3_file) -> c_int {
    // SAFETY: the box is the one that `open` made, and the file stops pointing at it here.
    unsafe {
        let Watched { real, .. } = *Box::from_raw((*file).pMethods.cast_mut().cast::<Watched>());
        (*file).pMethods = real;
        real.xClose.unwrap()(file)
    }
}
