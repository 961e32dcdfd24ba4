"""The records: all SQL, migrations, results and lateness."""
