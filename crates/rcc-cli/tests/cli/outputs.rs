//! Where output goes, and that no file is lost.

use crate::Folder;

#[test]
fn no_file_of_the_command_is_overwritten() {
    let folder = Folder::with_target();
    folder.run("encode q.npz -o m");
    for line in [
        "encode q.npz -o ./q.npz",
        "roundtrip q.npz --sample q.npz",
        "encode q.npz -o new --sample ./new",
        "decode m --prior q.npz -o m",
        "decode m --prior q.npz -o q.npz",
    ] {
        folder.refuses(line, "would overwrite");
    }
}

#[test]
fn one_bad_output_stops_the_other() {
    let folder = Folder::with_target();
    folder.refuses(
        "encode q.npz -o m --sample missing/z",
        "cannot write missing/z",
    );
    folder.refuses("encode q.npz -o m --sample .", "directory");
    folder.refuses("encode q.npz -o m --sample new/", "directory");
}

#[test]
fn a_closed_standard_output_is_harmless() {
    let folder = Folder::with_target();
    for line in ["roundtrip q.npz -o m", "--help"] {
        let (_, writer) = std::io::pipe().unwrap();
        let output = folder.command(line).stdout(writer).output().unwrap();
        assert!(
            output.status.success() && output.stderr.is_empty(),
            "{output:?}"
        );
    }
    folder.run("decode m --prior q.npz -o z");
}

#[cfg(target_os = "linux")]
mod linux {
    use std::fs::{self, File, Permissions};
    use std::os::unix::fs::{PermissionsExt, symlink};

    use crate::Folder;

    #[test]
    fn a_full_disk_loses_nothing() {
        let folder = Folder::with_target();
        folder.write("m", "an older message");
        folder.refuses(
            "encode q.npz -o m --sample /dev/full",
            "cannot write /dev/full",
        );
        let full = File::options().write(true).open("/dev/full").unwrap();
        folder.check_refusal(
            folder.command("encode q.npz -o m").stdout(full),
            "standard output",
        );
    }

    #[test]
    fn links_and_permissions_are_kept() {
        let folder = Folder::with_target();
        let mode = |name| {
            fs::metadata(folder.path(name))
                .unwrap()
                .permissions()
                .mode()
                & 0o777
        };
        folder.write("old", "");
        fs::set_permissions(folder.path("old"), Permissions::from_mode(0o600)).unwrap();
        symlink("old", folder.path("link")).unwrap();
        symlink("q.npz", folder.path("input")).unwrap();
        folder.run("encode q.npz -o link");
        folder.run("encode q.npz -o new");
        assert_eq!(folder.read("old"), folder.read("new"));
        assert_eq!((mode("old"), mode("new")), (0o600, mode("q.npz")));
        folder.refuses("encode q.npz -o input", "would overwrite");
        fs::set_permissions(folder.path("old"), Permissions::from_mode(0o400)).unwrap();
        folder.refuses("encode q.npz -o old", "read-only");
    }

    #[test]
    fn a_pipe_gets_the_message_alone() {
        let folder = Folder::with_target();
        folder.run("encode q.npz -o m");
        for line in ["encode q.npz -o /dev/stdout", "encode q.npz -o -"] {
            let output = folder.command(line).output().unwrap();
            assert_eq!(output.stdout, folder.read("m"));
        }
        for line in [
            "encode q.npz -o /dev/stdout --json",
            "encode q.npz -o - --sample -",
            "dysc 2*poisson(1) --total 3 --log-weights -",
        ] {
            folder.refuses(line, "mixed on standard output");
        }
    }
}
