"""What leaves as a file: charts, reports and exports. All of it is made from receipts."""
