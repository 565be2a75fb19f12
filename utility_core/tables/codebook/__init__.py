"""What a table is: its columns as declared, the Table Schema that holds them, checks and drafts."""
